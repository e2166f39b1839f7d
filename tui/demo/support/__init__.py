"""Garden support: a scripted CES agent."""
