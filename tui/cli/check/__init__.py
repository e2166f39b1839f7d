"""`callboard check`."""
