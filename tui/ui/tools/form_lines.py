"""How a form's rows look, and what is said about the current one."""

from rich.cells import cell_len, set_cell_size

from models.tool_schema import KIND_NAMES, MISSING
from models.values import Json
from tui.render.lines import (
    ACCENT,
    FAINT,
    MUTED,
    PLAIN,
    WARNING,
    Line,
    TextStyle,
    crop,
    one_line,
    shorten,
)
from tui.ui.tools.form import UNSET, Form, Row, field_text

SHOWN_CHOICES = 12
SHOWN_CHARACTERS = 400
_DEEPEST_INDENT = 6
_SUGGESTED = TextStyle("muted", italic=True)


def label(row: Row) -> str:
    step = row.path[-1] if row.path else "output"
    if isinstance(step, int):
        name = "+ add" if row.is_new_item else f"[{step}]"
    else:
        name = one_line(step[:80]) or '""'
    return "  " * min(max(len(row.path) - 1, 0), _DEEPEST_INDENT) + name


def label_width(form: Form, width: int) -> int:
    """Return the width of the labels' column. It starts wide, so that the fields seldom shift."""
    return min(max(14, *(cell_len(label(row)) + 4 for row in form.rows)), width // 2)


def placeholder(row: Row) -> str:
    schema = row.schema
    if row.shape == "shut":
        return "" if row.is_new_item else "…"
    if row.shape == "open":
        return ""
    if schema.default is not None:
        return f"default: {_name(row, schema.default)}"
    if schema.options:
        return " | ".join(_name(row, option) for option in schema.options[:SHOWN_CHOICES])
    return {"string": "text", "integer": "whole number", "number": "number"}.get(
        schema.kind, "JSON"
    )


def row_line(row: Row, labels: int, width: int, current: bool, doubted: bool) -> Line:
    """Draw one row of a form. `labels` is the width of the labels' column."""
    style = TextStyle("primary", bold=True) if current else TextStyle(bold=row.shape == "open")
    if row.is_new_item and not current:
        style = MUTED
    name = shorten(label(row), labels - 3)
    star = (" *" if row.required and row.path else "").ljust(labels - cell_len(name))
    line: Line = [(name, WARNING if doubted and not current else style), (star, ACCENT)]
    text = row.text[:SHOWN_CHARACTERS]
    value_ink = WARNING if doubted else PLAIN if isinstance(row.value, str) else ACCENT
    text, style = (
        (text, value_ink) if text else (placeholder(row), _SUGGESTED if row.choices else FAINT)
    )
    if row.shape != "field":
        return crop([*line, (f" {text}", style)], width)
    room = max(width - labels, 0)
    return [
        *line,
        (set_cell_size(shorten(f" {text}", room), room), style._replace(background="surface")),
    ]


def row_hint(form: Form, strict: bool, gap: str = "\n") -> Line:
    """Return the current row's problem or description. `strict` also reports a missing field."""
    row = form.row
    for problem in form.problems:
        is_here = problem.path == row.path or (
            row.shape == "field" and problem.path[: len(row.path)] == row.path
        )
        if is_here and (strict or problem.advice != MISSING):
            return [(one_line(str(problem)), WARNING)]
    line: Line = []
    for index, choice in enumerate(row.choices[:SHOWN_CHOICES]):
        chosen = row.value is not UNSET and choice == row.value
        style = TextStyle(
            "primary" if chosen else "muted", underline=chosen, action=f"choose({index})"
        )
        line += [(" · " if line else "space picks ", FAINT), (_name(row, choice), style)]
    about = one_line(row.schema.description[:SHOWN_CHARACTERS])
    if row.shape == "shut":
        line = [("enter adds an item" if row.is_new_item else "enter opens it", FAINT)]
    if not (about or line) and row.shape == "field":
        about = KIND_NAMES.get(row.schema.kind, "any JSON").capitalize()
        about += "." if row.required or row.is_new_item else "; left out while empty."
    return [(about + gap if line else about, MUTED), *line] if about else line


def _name(row: Row, choice: Json) -> str:
    return field_text(row.schema, choice)[:60]
