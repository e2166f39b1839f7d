import subprocess
import sys
from pathlib import Path

CALLBOARD = str(Path(sys.executable).with_name("callboard"))


def run(*arguments, input=None, **options):
    """The installed command, in a process of its own."""
    return subprocess.run(
        [CALLBOARD, *map(str, arguments)],
        input=input or "",
        capture_output=True,
        encoding="utf-8",
        timeout=80,
        **options,
    )
