"""Runs the parts of the benchmark that import Callboard, as the build under test has them.

`Lab.own_code` puts that build's checkout on the path. The figures are printed as JSON.
"""

import json
import sys
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat
from types import SimpleNamespace

from benchmarks import stores


def fill(url, sessions):
    stores.fill(SimpleNamespace(home=Path.cwd(), url=url), sessions).database.close()


def search(queries):
    store = stores.Store(Path("sessions.db").resolve())
    return [median(repeat(partial(store.search, q, 50), number=1, repeat=9)) for q in queries]


def sound_delays():
    from benchmarks import sound

    return sound.delays()


job = {"fill": fill, "search": search, "sound_delays": sound_delays}[sys.argv[1]]
print(json.dumps(job(*json.load(sys.stdin))))
