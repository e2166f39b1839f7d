"""A session's log, and the conversation that is derived from it."""
