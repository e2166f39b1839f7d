"""Runs sessions for every front end. It has no screen and no command line."""
