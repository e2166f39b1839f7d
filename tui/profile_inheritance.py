"""Fills in each profile of a config file from the one that it `extends`."""

from pathlib import Path
from typing import Any, TypeAlias

from tui.typed_toml import key_error, nearest

_Table: TypeAlias = dict[str, Any]

_NOT_INHERITED = ("trust_endpoint",)
# Headers and leave for visitors were given to one back end, so a tool's own starts without them.
_BACK_END = ("command", "url", "headers", "visitors")


def with_inherited(path: Path, document: _Table) -> _Table:
    """Return the document with whole profiles. What has the wrong type is left for its check."""
    profiles = document.get("profiles")
    if not isinstance(profiles, dict):
        return document
    whole: _Table = {}  # parents come first, so a fault is reported where it was written
    for name in profiles:
        parent: Any = None
        for link in reversed(_chain(path, profiles, name, whole)):
            if link not in whole:
                whole[link] = _extended(parent, profiles[link])
            parent = whole[link]
    return document | {"profiles": whole}


def _chain(path: Path, profiles: _Table, name: str, done: _Table) -> list[str]:
    """Return a profile's name and its ancestors', as far as one that is done."""
    chain = {name: None}
    while name not in done and isinstance(parent := _table(profiles[name]).get("extends"), str):
        keys = ("profiles", name, "extends")
        if parent not in profiles:
            raise key_error(path, keys, f"no such profile. {nearest(parent, list(profiles))}")
        if parent in chain:
            raise key_error(path, keys, f"it goes in a circle: {' > '.join([*chain, parent])}")
        chain[name := parent] = None
    return list(chain)


def _extended(parent: Any, child: Any) -> Any:
    if not (isinstance(parent, dict) and isinstance(child, dict)):
        return child
    profile = _merged(_without(parent, _NOT_INHERITED), child, "variables", "dialogflow", "tools")
    for name, tool in _table(child.get("tools")).items():
        if isinstance(tool, dict) and (base := _table(_table(parent.get("tools")).get(name))):
            replaced = _BACK_END if tool.keys() & {"command", "url"} else ()
            profile["tools"][name] = _merged(_without(base, replaced), tool, "answers", "headers")
    return profile


def _merged(parent: _Table, child: _Table, *by_name: str) -> _Table:
    """Return the parent's keys under the child's. Tables in `by_name` merge one level deep."""
    both = (key for key in by_name if _table(parent.get(key)) and _table(child.get(key)))
    return parent | child | {key: parent[key] | child[key] for key in both}


def _without(table: _Table, keys: tuple[str, ...]) -> _Table:
    return {key: value for key, value in table.items() if key not in keys}


def _table(value: Any) -> _Table:
    return value if isinstance(value, dict) else {}
