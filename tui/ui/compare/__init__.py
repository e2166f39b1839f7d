"""The screen on which two agents, or two sessions, stand side by side."""
