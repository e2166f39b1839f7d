"""The settings that one run of Callboard was started with. They outrank the config."""

from pathlib import Path


class Flags:
    config: Path | None = None
    verbose = False
    endpoint = ""
    project = ""
    location = ""
    context = ""
    no_save = False
    present = False
