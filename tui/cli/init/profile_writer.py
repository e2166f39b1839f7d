"""Adds a profile to the config file, and leaves the rest of it as it was."""

from collections.abc import MutableMapping
from pathlib import Path

import tomlkit
from tomlkit.items import InlineTable

from tui.files import read_text, write_private


def write_profile(path: Path, name: str, keys: dict[str, str], make_default: bool) -> None:
    """Add or update a profile. An existing one keeps the keys that are not given."""
    before = read_text(path) if path.exists() else ""
    document = tomlkit.parse(before.replace("\r\n", "\n"))
    profiles = document.get("profiles", {})
    # New lines go at the ends: tomlkit would put them between a table and that table's comment.
    opening = closing = ""
    if name in profiles:
        _update(profiles[name], keys)
    elif isinstance(profiles, InlineTable):
        profiles[name] = keys
    else:
        closing = tomlkit.dumps({"profiles": {name: keys}})
    if make_default and "default" in document:
        document["default"] = name
    elif make_default:
        opening = tomlkit.dumps({"default": name})
    parts = (part.strip("\n") for part in (opening, tomlkit.dumps(document), closing))
    text = "\n\n".join(filter(None, parts)) + "\n"
    write_private(path, (text.replace("\n", "\r\n") if "\r\n" in before else text).encode())


def _update(profile: MutableMapping[str, object], keys: dict[str, str]) -> None:
    if "endpoint" in keys and keys["endpoint"] != profile.get("endpoint"):
        profile.pop("trust_endpoint", None)  # it was given to the old address
    profile.update(keys)
