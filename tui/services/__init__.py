"""Talks to the two services, and translates their frames into events."""
