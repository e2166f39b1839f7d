"""Speaker, microphone and codecs."""
