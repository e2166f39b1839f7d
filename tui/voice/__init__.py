"""Voice calls, audio codecs and playback."""
