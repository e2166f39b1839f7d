"""Every key binding, read from the widgets themselves. Help and the reference are made of it."""

import pkgutil
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import NamedTuple

from textual.binding import Binding
from textual.dom import DOMNode

import tui.ui
from tui.typed_toml import nearest
from tui.ui.widgets.keys import SCREEN_KEYS, key_name

# By the part of a binding's id before its dot.
PLACES = {
    "": "On the main screen",
    "prompt": "In the prompt",
    "chat": "In the chat (shift+tab from the prompt)",
    "tools": "In the Tools pane",
    "form": "In a tool's form",
    "data": "In the Data pane",
    "grid": "In a table",
    "trace": "In the Trace pane",
    "agent": "In the Agent pane",
    "run": "When running a tool by hand",
    "outline": "In a tree",
    "rows": "In a table or a tree",
    "search": "In a filter or a search",
    "sheet": "In the view of one value",
    "queries": "In the list of queries",
    "viewer": "In a full-screen chart or picture",
    "sessions": "In the list of sessions",
    "links": "In the live page's links",
    "feedback": "In the list of feedback",
    "replay": "In a replay",
    "compare": "In a comparison (shift+tab from its prompt)",
}


class Key(NamedTuple):
    id: str
    keys: str
    description: str


def keys_by_place(keymap: Mapping[str, str]) -> dict[str, list[Key]]:
    places: dict[str, list[Key]] = {place: [] for place in PLACES.values()}
    for id, binding in _all_bindings().items():
        prefix = id.rpartition(".")[0]
        keys = ", ".join(key_name(key.strip()) for key in keymap.get(id, binding.key).split(","))
        words = binding.tooltip or binding.description  # the latter may be one word, for a bar
        description = words[:1].upper() + words[1:]
        places[PLACES[prefix]].append(Key(id, keys, description))
    return places


def keymap_problems(keymap: Mapping[str, str]) -> list[str]:
    """Return a sentence for each id that no binding has."""
    if keymap.keys() <= _loaded_bindings().keys():  # then no pane has to be imported
        return []
    known = list(_all_bindings())
    return [f"[keys] has no `{id}`. {nearest(id, known)}" for id in keymap if id not in known]


def _all_bindings() -> dict[str, Binding]:
    for module in pkgutil.walk_packages(tui.ui.__path__, "tui.ui."):
        import_module(module.name)
    return _loaded_bindings()


def _loaded_bindings() -> dict[str, Binding]:
    """Return the bindings by id. Where screens share an id, the main screen's binding counts."""
    found: dict[str, Binding] = {}
    for binding in (*SCREEN_KEYS, *_bindings(DOMNode)):
        if binding.id:
            found.setdefault(binding.id, binding)
    return found


def _bindings(kind: type[DOMNode]) -> Iterator[Binding]:
    if kind.__module__.startswith("tui."):
        yield from (one for one in vars(kind).get("BINDINGS", ()) if isinstance(one, Binding))
    for subclass in sorted(kind.__subclasses__(), key=lambda one: one.__qualname__):
        yield from _bindings(subclass)
