"""JSON values as TOML that people can read."""

import re

from models.values import Json
from tui.answer_json import answer_text

LINE_WIDTH = 100
_SURROGATE = re.compile("[\ud800-\udfff]")


def assignment(key: str, value: Json) -> str:
    line = f"{key} = {inline(value)}"
    if len(line) > LINE_WIDTH and isinstance(value, list):
        return "\n".join([f"{key} = [", *(f"  {inline(item)}," for item in value), "]"])
    return line


def data_assignment(key: str, value: Json) -> str:
    """Exactly the value: as TOML where that is short and can hold it, or else as JSON."""
    line = assignment(key, as_data(value))
    if len(line) <= LINE_WIDTH:
        return line
    text = answer_text(value).replace("'''", "''\\u0027")
    return f"{key} = '''\n{text}\n'''"


def as_data(value: Json) -> Json:
    return value if _fits_toml(value) else answer_text(value, indent=None)


def inline(value: Json) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {inline(item)}" for key, item in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    if isinstance(value, str):
        value = _SURROGATE.sub("\ufffd", value)
        if '"' in value and "'" not in value and value.isprintable():
            return f"'{value}'"
    return answer_text(value)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else inline(name)


def _fits_toml(value: Json) -> bool:
    if isinstance(value, dict):
        return all(map(_fits_toml, [*value, *value.values()]))
    if isinstance(value, list):
        return all(map(_fits_toml, value))
    if isinstance(value, str):
        return not _SURROGATE.search(value)
    return -(2**63) <= value < 2**63 if isinstance(value, int) else value is not None
