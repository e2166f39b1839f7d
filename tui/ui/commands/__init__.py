"""Slash commands, which the prompt, the palette and most keys run."""
