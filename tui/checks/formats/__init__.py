"""Readers for the test files of other tools. Each translates its format into scenarios."""
