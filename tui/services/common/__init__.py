"""What both services use to read a log, or to make one."""
