"""An agent's description, as lines and as JSON."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from itertools import islice

from msgspec import to_builtins

from models.description import (
    AgentDescription,
    AgentTool,
    DataSource,
    Example,
    SubAgent,
    Term,
    Variable,
)
from models.tool_schema import Schema
from models.values import JsonObject, to_json
from tui.render.code import code_lines
from tui.render.lines import BOLD, MUTED, PLAIN, WARNING, Line, TextStyle, clean, indent, one_line
from tui.render.wrap import wrap

Part = SubAgent | AgentTool | Variable | DataSource | Term | Example

DRAFT_SCHEMA = "These schemas are the draft's, and the deployment's may differ."
_MAX_FIELDS = 200  # a schema can refer to itself, and so have no end
_MAX_DEPTH = 4


def description_json(agent: AgentDescription) -> JsonObject:
    described: JsonObject = to_builtins(agent, builtin_types=(Decimal,))
    for part in (*described["tools"], *described["sources"]):
        del part["address"]
    return described


def sections(agent: AgentDescription) -> list[tuple[str, tuple[Part, ...]]]:
    """Return the title and the parts of each section that has any."""
    every: list[tuple[str, tuple[Part, ...]]] = [
        ("Sub-agents", agent.agents),
        ("Tools", agent.tools),
        ("Variables", agent.variables),
        ("Data", agent.sources),
        ("Glossary", agent.glossary),
        ("Example queries", agent.examples),
    ]
    return [(title, parts) for title, parts in every if parts]


def description_lines(agent: AgentDescription, width: int) -> Iterator[Line]:
    yield from wrap(_labelled(agent.name, agent.version, style=BOLD), width)
    yield from paragraph(agent.description, width)
    for warning in (*agent.problems, *agent.unread):
        yield from paragraph(warning, width, WARNING)
    if agent.instruction:
        yield from ([], [("Instructions", BOLD)])
        yield from indent(paragraph(agent.instruction, width - 2))
    for title, parts in sections(agent):
        yield from ([], [(title, BOLD)])
        for part in parts:
            yield from indent(wrap(heading(part), width - 2))
            yield from indent(details(part, width - 4), "    ")


def heading(part: Part) -> Line:
    """Return the one line that names a part."""
    match part:
        case SubAgent():
            return _labelled(part.name, "root" if part.root else "")
        case AgentTool():
            return _labelled(part.name, part.kind, part.toolset and f"in {part.toolset}")
        case Variable():
            kind = _type_name(Schema(part.schema))
            return _labelled(part.name, kind, "predefined" if part.predefined else "")
        case DataSource():
            return _labelled(part.name, part.kind)
        case Term():
            return _labelled(part.name, ", ".join(part.synonyms))
        case Example():
            return _labelled(part.question)


def details(part: Part, width: int) -> list[Line]:
    """Return all that is known of a part, other than its heading."""
    if isinstance(part, Example):
        return code_lines(part.sql, "sql", width) if part.sql else []
    lines = paragraph(part.description, width)
    match part:
        case SubAgent():
            lines += _listed("Transfers to", part.children, width)
            lines += _listed("Tools", part.tools, width)
            lines += _under("Instructions", paragraph(part.instruction, width - 2))
        case AgentTool():
            lines += _under("Takes", _schema_lines(part.input_schema, width - 2))
            lines += _under("Returns", _schema_lines(part.output_schema, width - 2))
            if part.from_draft and (part.input_schema or part.output_schema):
                lines += paragraph(DRAFT_SCHEMA, width, MUTED)
        case Variable():
            lines += _field_lines(Schema(part.schema), width)
        case DataSource():
            for column in part.columns:
                lines += _entry(_labelled(column.name, column.type), column.description, width)
    return lines


def paragraph(text: str, width: int, style: TextStyle = PLAIN) -> list[Line]:
    return wrap([(clean(text.strip()), style)], width) if text.strip() else []


def _labelled(name: str, *notes: str, style: TextStyle = PLAIN) -> Line:
    note = one_line(", ".join(filter(None, notes)))
    gap = "  " if name and note else ""
    return [(one_line(name), style), (gap + note, MUTED)]


def _listed(title: str, names: Iterable[str], width: int) -> list[Line]:
    listed = one_line(", ".join(names))
    return wrap([(f"{title}: ", MUTED), (listed, PLAIN)], width) if listed else []


def _under(title: str, lines: list[Line]) -> list[Line]:
    return [[(title, MUTED)], *indent(lines)] if lines else []


def _entry(label: Line, about: str, width: int) -> list[Line]:
    """Wrap a label and its description, with every line but the first indented."""
    first, *rest = wrap([*label, (f"  {one_line(about)}" if about else "", MUTED)], width - 2)
    return [first, *indent(rest)]


def _schema_lines(raw: JsonObject | None, width: int) -> list[Line]:
    schema = Schema(raw)
    if schema.kind in ("", "object"):
        return _field_lines(schema, width)
    itself = _entry(_labelled("", _type_name(schema)), schema.description, width)
    return itself + _field_lines(schema, width)


def _field_lines(schema: Schema, width: int) -> list[Line]:
    fields = list(islice(_fields(schema, ""), _MAX_FIELDS + 1))
    lines = [line for label, about in fields[:_MAX_FIELDS] for line in _entry(label, about, width)]
    return [*lines, [("… more", MUTED)]] if len(fields) > _MAX_FIELDS else lines


def _fields(schema: Schema, prefix: str, depth: int = 0) -> Iterator[tuple[Line, str]]:
    """Yield a label and a description for each field, with nested ones by their path."""
    if depth > _MAX_DEPTH:
        return
    if schema.kind == "array":
        yield from _fields(schema.child(0), f"{prefix.removesuffix('.')}[].", depth + 1)
    for name, field in schema.properties.items():
        required = "required" if name in schema.required else ""
        default = "" if field.default is None else f"default {to_json(field.default)}"
        yield _labelled(prefix + name, _type_name(field), required, default), field.description
        yield from _fields(field, f"{prefix}{name}.", depth + 1)


def _type_name(schema: Schema) -> str:
    if schema.kind != "boolean" and schema.options:
        return " | ".join(map(to_json, schema.options))
    if schema.kind == "array" and (item := schema.child(0).kind):
        return f"array of {item}"
    return schema.kind
