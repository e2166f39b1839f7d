"""Compares two agents, or two sessions, turn by turn."""
