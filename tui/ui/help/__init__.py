"""The help screen, and the list of keys that it shows."""
