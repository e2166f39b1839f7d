"""Imports the libraries that one turn of `ask` needs, and does nothing else."""

import gc
import os
import sys
from importlib import import_module

gc.disable()
sys.modules["httpx._main"] = None  # as Callboard does
for name in ("click", "msgspec", "sqlite3", "httpx", "httpcore", "anyio._backends._asyncio"):
    import_module(name)
import_module("markdown_it")
import_module("pydantic").create_model("Any", field=int)
os._exit(0)
