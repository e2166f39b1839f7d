"""What the commands share: flags, output, logging and signals."""
