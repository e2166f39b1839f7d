"""Makes a data agent's description from its context."""

from collections.abc import Iterator

from models.description import AgentDescription, DataSource, Example, SourceColumn, Term
from models.values import JsonObject
from models.wire.raw import list_at, object_at, objects_at, text_at

_DATABASES = {
    "alloydb": "AlloyDB",
    "spannerReference": "Spanner",
    "cloudSqlReference": "Cloud SQL",
    "bigtableReference": "Bigtable",
    "firestoreReference": "Firestore",
}


def describe_data_agent(agent: JsonObject, context: JsonObject, version: str) -> AgentDescription:
    return AgentDescription(
        text_at(agent, "displayName"),
        text_at(agent, "description"),
        version,
        text_at(context, "systemInstruction"),
        sources=tuple(_sources(object_at(context, "datasourceReferences"))),
        glossary=tuple(map(_term, objects_at(context, "glossaryTerms"))),
        examples=tuple(_examples(context)),
        problems=() if context else (f"This agent has no {version} context.",),
    )


def bigquery_table(reference: JsonObject) -> DataSource:
    """Return a table with its address, so that BigQuery can be asked for its other columns."""
    keys = ("projectId", "datasetId", "tableId")
    address = {key: text_at(reference, key) for key in keys}
    return _source(".".join(address.values()), "BigQuery table", reference, address)


def columns_in(schema: JsonObject) -> tuple[SourceColumn, ...]:
    """Return the columns of a context's schema or of BigQuery's, nested ones included."""
    columns = []
    stack = [("", field) for field in reversed(objects_at(schema, "fields"))]
    while stack:
        prefix, field = stack.pop()
        name, kind = prefix + text_at(field, "name"), text_at(field, "type")
        kind = f"ARRAY<{kind}>" if field.get("mode") == "REPEATED" else kind
        columns.append(SourceColumn(name, kind, text_at(field, "description")))
        nested = objects_at(field, "subfields") or objects_at(field, "fields")
        stack += [(f"{name}.", child) for child in reversed(nested)]
    return tuple(columns)


def _source(name: str, kind: str, raw: JsonObject, address: JsonObject | None = None) -> DataSource:
    schema = object_at(raw, "schema")
    return DataSource(name, kind, text_at(schema, "description"), columns_in(schema), address or {})


def _joined(raw: JsonObject, *keys: str, separator: str = ".") -> str:
    return separator.join(filter(None, (text_at(raw, key) for key in keys)))


def _sources(references: JsonObject) -> Iterator[DataSource]:
    bigquery = object_at(references, "bq")
    yield from map(bigquery_table, objects_at(bigquery, "tableReferences"))
    for raw in objects_at(object_at(bigquery, "searchScope"), "includeDatasetReferences"):
        address = {key: text_at(raw, key) for key in ("projectId", "datasetId")}
        yield DataSource(".".join(address.values()), "BigQuery dataset", address=address)
    for raw in objects_at(bigquery, "propertyGraphReferences"):
        yield DataSource(
            _joined(raw, "projectId", "datasetId", "propertyGraphId"), "BigQuery graph"
        )
    for raw in objects_at(object_at(references, "looker"), "exploreReferences"):
        yield _source(_joined(raw, "lookmlModel", "explore", separator="/"), "Looker explore", raw)
    for raw in objects_at(object_at(references, "studio"), "studioReferences"):
        yield DataSource(text_at(raw, "datasourceId"), "Looker Studio source")
    for key, product in _DATABASES.items():
        if database := object_at(object_at(references, key), "databaseReference"):
            yield from _database_tables(database, product)


def _database_tables(database: JsonObject, product: str) -> list[DataSource]:
    name = _joined(database, "instanceId", "databaseId")
    listed = list_at(database, "tableIds") + list_at(database, "collectionIds")
    tables: dict[str, JsonObject] = {str(table): {} for table in listed}
    tables |= {text_at(t, "tableId"): t for t in objects_at(database, "databaseTableReferences")}
    found = [_source(f"{name}.{table}", f"{product} table", raw) for table, raw in tables.items()]
    return found or [DataSource(name, f"{product} database")]


def _term(raw: JsonObject) -> Term:
    synonyms = tuple(map(str, list_at(raw, "labels")))
    return Term(text_at(raw, "displayName"), text_at(raw, "description"), synonyms)


def _examples(context: JsonObject) -> Iterator[Example]:
    for raw in objects_at(context, "exampleQueries"):
        yield Example(text_at(raw, "naturalLanguageQuestion"), text_at(raw, "sqlQuery"))
    for raw in objects_at(context, "lookerGoldenQueries"):
        yield from (Example(str(question)) for question in list_at(raw, "naturalLanguageQuestions"))
