"""The commands. They wire the other layers together."""
