"""The user's own SQL over a session's tables. DuckDB loads only in a child process."""
