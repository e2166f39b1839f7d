"""Reads a TOML file into a typed value. An error names the file, the line and the key."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec

from models.errors import InputError
from tui.files import read_text

LARGEST_FILE = 1 << 20

_Shape = TypeVar("_Shape")
KeyPath = tuple[str | int, ...]


def load_toml(
    path: Path, shape: type[_Shape], prepare: Callable[[dict[str, Any]], dict[str, Any]] = dict
) -> _Shape:
    """Read and check a file. `prepare` may fill the document in first. Raises InputError."""
    import tomllib

    text = read_text(path, LARGEST_FILE)
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    document = prepare(document)
    try:
        return convert(document, shape)
    except msgspec.ValidationError:
        keys, problem = _find_fault(document, shape, ())
        raise key_error(path, keys, problem) from None


def key_error(path: Path, keys: KeyPath, problem: str) -> InputError:
    name = ".".join(str(key + 1 if isinstance(key, int) else key) for key in keys)
    place = f"{path}, line {_line_of(read_text(path), keys)}"
    return InputError(f"{place}: {name}: {problem}" if name else f"{place}: {problem}")


def nearest(word: str, known: list[str]) -> str:
    """Return a sentence that names the likeliest of the known words."""
    from difflib import get_close_matches

    match = get_close_matches(word.lower(), known, n=1, cutoff=0.4)
    return f"Did you mean `{match[0]}`?" if match else f"Known: {', '.join(known) or 'none'}."


def convert(value: Any, shape: type[_Shape]) -> _Shape:
    """Return plain values as a typed one. Raises msgspec.ValidationError."""
    return msgspec.convert(value, shape, dec_hook=lambda kind, plain: kind(plain))


def _find_fault(value: Any, shape: Any, keys: KeyPath) -> tuple[KeyPath, str]:
    """Descend to the innermost wrong key, because msgspec's own paths leave table names out."""
    if get_origin(shape) is Annotated:
        shape = shape.__origin__
    arguments = get_args(shape)
    children: list[tuple[str | int, Any, Any]] = []
    if isinstance(value, dict) and hasattr(shape, "__struct_fields__"):
        fields = {field.encode_name: field.type for field in msgspec.structs.fields(shape)}
        for key in value:
            if key not in fields:
                return (*keys, key), f"unknown key. {nearest(key, list(fields))}"
        children = [(key, child, fields[key]) for key, child in value.items()]
    elif isinstance(value, dict) and get_origin(shape) is dict:
        children = [(key, child, arguments[1]) for key, child in value.items()]
    elif isinstance(value, list) and get_origin(shape) is list:
        children = [(index, child, arguments[0]) for index, child in enumerate(value)]
    for name, child, child_shape in children:
        if _problem(child, child_shape):
            return _find_fault(child, child_shape, (*keys, name))
    problem = _problem(value, shape)
    if problem.startswith("Invalid enum"):
        choices = re.findall(r"'(\w+)'", str(shape))
        problem = f"{value!r} is not one of {', '.join(choices)}"
    return keys, problem


def _problem(value: Any, shape: Any) -> str:
    try:
        convert(value, shape)
    except msgspec.ValidationError as error:
        return str(error)
    return ""


def _line_of(text: str, keys: KeyPath) -> int:
    """Return the line of a key, by parsing ever more lines, since tomllib keeps no places."""
    lines = text.split("\n")
    last_name = next((key for key in reversed(keys) if isinstance(key, str)), "")
    candidate = 1
    for number, line in enumerate(lines, 1):
        if last_name in line.partition("#")[0]:
            candidate = number
        if number - candidate < 50 and _holds("\n".join(lines[:number]) + "\n", keys):
            break
    return candidate


def _holds(text: str, keys: KeyPath) -> bool:
    import tomllib

    try:
        node: Any = tomllib.loads(text)
        for key in keys:
            node = node[key]
    except (tomllib.TOMLDecodeError, LookupError):
        return False
    return True
