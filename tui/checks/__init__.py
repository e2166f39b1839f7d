"""Scenarios, and the running of them as tests."""
