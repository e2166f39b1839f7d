"""Where a data agent's data lies, and what shape it has."""

from models.values import JsonObject
from models.wire.base import EnumValue, Wire


class Field(Wire):
    name: str = ""
    type: str = ""
    description: str = ""
    mode: str = ""
    synonyms: list[str] = []
    tags: list[str] = []
    display_name: str = ""
    subfields: list["Field"] = []
    category: str = ""
    value_format: str = ""


class DataFilter(Wire):
    field: str = ""
    value: str = ""
    type: EnumValue = 0


class Schema(Wire):
    fields: list[Field] = []
    description: str = ""
    synonyms: list[str] = []
    tags: list[str] = []
    display_name: str = ""
    filters: list[DataFilter] = []


class WithSchema(Wire):
    schema_: Schema | None = None  # pydantic keeps the plain name for itself


class BigQueryTableReference(WithSchema):
    project_id: str = ""
    dataset_id: str = ""
    table_id: str = ""


class BigQueryPropertyGraphReference(Wire):
    project_id: str = ""
    dataset_id: str = ""
    property_graph_id: str = ""


class PrivateLookerInstanceInfo(Wire):
    looker_instance_id: str = ""
    service_directory_name: str = ""


class LookerExploreReference(WithSchema):
    looker_instance_uri: str = ""
    private_looker_instance_info: PrivateLookerInstanceInfo | None = None
    lookml_model: str = ""
    explore: str = ""


class DatabaseTableReference(WithSchema):
    table_id: str = ""


class Database(Wire):
    """The fields of all five databases' references. Each uses some of them."""

    engine: EnumValue = 0
    project_id: str = ""
    region: str = ""
    cluster_id: str = ""
    instance_id: str = ""
    database_id: str = ""
    table_ids: list[str] = []
    collection_ids: list[str] = []
    database_table_references: list[DatabaseTableReference] = []
    priority: str = ""
    request_tag: str = ""


class AgentContextReference(Wire):
    context_set_id: str = ""


class DatabaseReference(Wire):
    database_reference: Database | None = None
    agent_context_reference: AgentContextReference | None = None


class Datasource(WithSchema):
    bigquery_table_reference: BigQueryTableReference | None = None
    bigquery_property_graph_reference: BigQueryPropertyGraphReference | None = None
    studio_datasource_id: str = ""
    looker_explore_reference: LookerExploreReference | None = None
    alloy_db_reference: DatabaseReference | None = None
    spanner_reference: DatabaseReference | None = None
    cloud_sql_reference: DatabaseReference | None = None
    bigtable_reference: DatabaseReference | None = None
    firestore_reference: DatabaseReference | None = None
    struct_schema: JsonObject = {}

    @property
    def database(self) -> Database | None:
        for value in vars(self).values():
            if isinstance(value, DatabaseReference):
                return value.database_reference or Database()
        return None

    @property
    def name(self) -> str:
        parts: tuple[str, ...] = (self.studio_datasource_id,)
        if table := self.bigquery_table_reference:
            parts = (table.dataset_id, table.table_id)
        elif graph := self.bigquery_property_graph_reference:
            parts = (graph.dataset_id, graph.property_graph_id)
        elif explore := self.looker_explore_reference:
            parts = (explore.lookml_model, explore.explore)
        elif database := self.database:
            parts = (database.instance_id, database.database_id)
        return ".".join(filter(None, parts))
