"""Regular expressions that cost nothing until they are used."""

import re
from typing import Any, cast


class _Uncompiled:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a module's constants: a launch would compile dozens, and match few."""
    return cast(re.Pattern[str], _Uncompiled(pattern, flags))
