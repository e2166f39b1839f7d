"""The main screen: its header, prompt and status line."""
