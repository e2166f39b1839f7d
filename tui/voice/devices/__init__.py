"""The speaker and the microphone, each run in a child process."""
