"""Results, schemas and an analysis's CSV as tables."""

import csv
import io
from collections.abc import Iterator
from itertools import chain, zip_longest

from models import events as ev
from models.tables import Column, Table
from models.values import JsonObject, to_json_bytes
from models.wire import analytics as wire
from models.wire.datasources import Datasource, Field, Schema

SIZE_CAP_BYTES = 3_000_000
NEAR_CAP = 0.9  # the service cuts at a row's end, and does not say how it counts
SIZE_SAMPLE_ROWS = 200


def result_table(result: wire.DataResult) -> Table:
    columns = [_column(field) for field in result.schema_.fields] if result.schema_ else []
    names = [column.name for column in columns]
    rows, formatted = result.data, result.formatted_data
    extra = _other_keys(rows, names)
    if dotted := _dotted_elsewhere(names, extra):
        rows, formatted = ([_flatten(row, dotted) for row in part] for part in (rows, formatted))
        extra = _other_keys(rows, names)
    return Table(
        (*columns, *map(Column, extra)),
        rows,
        result.name,
        formatted if len(formatted) == len(rows) else [],
        capped=_estimated_size(rows) >= SIZE_CAP_BYTES * NEAR_CAP,
        aside="samples" if result.name.endswith("_sample_values") else "",
    )


def csv_table(text: str, name: str, question: str) -> Table:
    """Return an analysis's CSV as a table. Raises csv.Error if it is malformed."""
    lines = [line for line in csv.reader(io.StringIO(text.lstrip("\ufeff"), newline="")) if line]
    if not lines:
        raise csv.Error("no header")
    names: dict[str, None] = {}
    for index, heading in zip_longest(range(max(map(len, lines))), lines[0]):
        heading = heading or f"column {index + 1}"
        while heading in names:
            heading = f"{heading} ({index + 1})"
        names[heading] = None
    rows: list[JsonObject] = [dict(zip(names, line, strict=False)) for line in lines[1:]]
    return Table(tuple(map(Column, names)), rows, name, question=question)


def schema_events(message: wire.SchemaMessage) -> Iterator[ev.Event]:
    if message.query:
        yield ev.Thought("Reading the schema", message.query.question)
    for source in message.result.datasources if message.result else ():
        schemas = list(_schemas(source))
        for name, schema in schemas:
            yield ev.Result(_schema_table(name, schema))
            if schema.filters:
                yield ev.Payload(f"Filters of {name}", schema.as_given("filters"))
        if source.struct_schema:
            yield ev.Payload(f"Schema of {source.name or 'the data'}", source.struct_schema)
        elif not schemas:
            yield ev.Thought(f"Found {source.name or 'a data source'}")


def _column(field: Field) -> Column:
    return Column(
        field.name,
        field.type,
        field.display_name,
        field.value_format,
        field.mode.upper() == "REPEATED",
    )


def _other_keys(rows: list[JsonObject], names: list[str]) -> list[str]:
    known = set(names)
    if all(map(known.issuperset, rows)):
        return []
    return [key for key in dict.fromkeys(chain.from_iterable(rows)) if key not in known]


def _dotted_elsewhere(names: list[str], keys: list[str]) -> list[str]:
    """Return the dotted names that the rows spell with an escape, or as a nested object."""
    found = set(keys)
    return [name for name in names if found & {name.replace(".", "\\."), name.partition(".")[0]}]


def _flatten(row: JsonObject, dotted: list[str]) -> JsonObject:
    flat = dict(row)
    for name in dotted:
        view, _, field = name.partition(".")
        if name in flat:
            continue
        if (escaped := name.replace(".", "\\.")) in flat:
            flat[name] = flat.pop(escaped)
        elif isinstance(flat.get(view), dict) and field in flat[view]:
            others = dict(flat.pop(view))
            flat[name] = others.pop(field)
            if others:
                flat[view] = others
    return flat


def _estimated_size(rows: list[JsonObject]) -> float:
    sample = rows[:: len(rows) // SIZE_SAMPLE_ROWS or 1]
    return len(to_json_bytes(sample)) * len(rows) / (len(sample) or 1)


def _schemas(source: Datasource) -> Iterator[tuple[str, Schema]]:
    holders = (source, source.bigquery_table_reference, source.looker_explore_reference)
    schemas = (holder.schema_ for holder in holders if holder and holder.schema_)
    if schema := next((schema for schema in schemas if schema.fields), None):
        yield schema.display_name or source.name or "the data", schema
    for table in source.database.database_table_references if source.database else ():
        if table.schema_:
            yield table.table_id, table.schema_


def _schema_table(name: str, schema: Schema) -> Table:
    rows = list(_field_rows(schema.fields, ""))
    used = {key for row in rows for key in row}
    columns = tuple(
        Column(
            key, "STRING", key.replace("_", " ").capitalize(), repeated=key in ("synonyms", "tags")
        )
        for key in Field.model_fields
        if key in used
    )
    return Table(columns, rows, f"Schema of {name}", question=schema.description, aside="schema")


def _field_rows(fields: list[Field], prefix: str) -> Iterator[JsonObject]:
    for field in fields:
        row = {key: value for key, value in vars(field).items() if value and key != "subfields"}
        yield row | {"name": prefix + field.name}
        yield from _field_rows(field.subfields, f"{prefix}{field.name}.")
