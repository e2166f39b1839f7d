"""Looks at processes that may end at any moment."""

from contextlib import suppress

import psutil


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def has_child(parent, words):
    """Whether a living child has these words in its command line."""
    for child in parent.children():
        with suppress(psutil.NoSuchProcess):
            if words in " ".join(child.cmdline()):
                return True
    return False
