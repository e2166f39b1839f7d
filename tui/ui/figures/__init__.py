"""Charts and pictures on the whole screen."""
