"""Two scripted agents, served on loopback in the real protocols."""
