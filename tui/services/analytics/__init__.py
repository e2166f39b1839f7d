"""Conversational Analytics: data agents."""
