"""What Callboard keeps on the disk: the store, named answers and recordings."""
