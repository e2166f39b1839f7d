"""The chat: one widget that draws only the lines that can be seen."""
