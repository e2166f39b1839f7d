"""Writes a session as a page, Markdown, text, a recording or a scenario."""
