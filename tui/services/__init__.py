"""Talks to the two services, and translates their frames into events.

The modules here choose between `ces` and `analytics`, which are built on `common`, `transport`
and `network`.
"""
