"""Turns a conversation's entries into lines, text and HTML."""
