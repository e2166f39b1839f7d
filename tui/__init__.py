"""Callboard, a terminal client for Google's CES and Conversational Analytics agents."""
