"""Requests to Google's APIs: addresses, sign-in, retries, framing and failures."""
