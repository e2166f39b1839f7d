"""What runs inside a sound process. Only this package touches PortAudio."""
