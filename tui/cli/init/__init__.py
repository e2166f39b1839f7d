"""`callboard init`."""
