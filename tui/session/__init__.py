"""A session's log, and everything that is derived from it."""
