"""`callboard ask`."""
