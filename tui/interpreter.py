"""Spares a run the work that Python and the libraries would do for nothing."""

import gc
import sys


class _NoPlugins:
    get_plugins = tuple


_STAND_INS = {
    "httpx._main": None,  # httpx's own command line, with Rich and Pygments
    "pydantic.plugin._loader": _NoPlugins,  # it loads all that it takes to search every package
}


def tune() -> None:
    gc.set_threshold(500_000, 20, 100)  # the default scans a large result again and again
    sys.modules.update(_STAND_INS)  # type: ignore[arg-type]


def prepare_to_exit() -> None:
    gc.freeze()  # or Python spends a tenth of a short run on its last collections
