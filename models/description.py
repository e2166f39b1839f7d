"""What an agent is made of, in the same terms for both services."""

from models.values import JsonObject, Value

MAX_STARTERS = 4
DRAFT_RUNS = "A tool is not run through a deployment, so the draft's version of it may run."
_NAMES_LISTED = 6


def some_names(names: list[str]) -> str:
    """Return the first few names, and how many more there are."""
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


class SubAgent(Value, frozen=True):
    name: str
    description: str = ""
    instruction: str = ""
    root: bool = False
    children: tuple[str, ...] = ()  # the names of the sub-agents that it can transfer to
    tools: tuple[str, ...] = ()  # the names of its tools and toolsets


class AgentTool(Value, frozen=True):
    """A tool of a CES app. Its schemas are in the service's dialect, not JSON Schema."""

    name: str
    id: str = ""
    kind: str = ""  # in words, such as "Python function"
    description: str = ""
    client: bool = False  # the client answers it, so the server cannot run it
    toolset: str = ""  # its toolset's name
    input_schema: JsonObject | None = None
    output_schema: JsonObject | None = None
    timeout: float | None = None  # seconds
    from_draft: bool = False  # a deployment answers, but the schemas are the draft's
    address: JsonObject = {}  # opaque: what the service needs to run it or look it up

    @property
    def full_name(self) -> str:
        return f"{self.toolset}/{self.id}" if self.toolset else self.name

    @property
    def lacks_details(self) -> bool:
        """Whether its schemas take a request of their own."""
        return not self.client and self.input_schema is None


class Variable(Value, frozen=True):
    name: str
    description: str = ""
    schema: JsonObject | None = None
    predefined: bool = False


class SourceColumn(Value, frozen=True):
    name: str  # a nested column's is its dotted path
    type: str = ""
    description: str = ""


class DataSource(Value, frozen=True):
    """A table, dataset, explore or other source that a data agent can query."""

    name: str
    kind: str  # in words, such as "BigQuery table"
    description: str = ""
    columns: tuple[SourceColumn, ...] = ()
    address: JsonObject = {}  # opaque: set while its columns take a request of their own

    @property
    def lacks_details(self) -> bool:
        return bool(self.address)


class Term(Value, frozen=True):
    name: str
    description: str = ""
    synonyms: tuple[str, ...] = ()


class Example(Value, frozen=True):
    question: str
    sql: str = ""


class AgentDescription(Value, frozen=True):
    name: str = ""  # the display name; empty if it has none
    description: str = ""
    version: str = ""  # which one answers: draft, a deployment and its version, staging, published
    instruction: str = ""
    agents: tuple[SubAgent, ...] = ()
    tools: tuple[AgentTool, ...] = ()
    variables: tuple[Variable, ...] = ()
    sources: tuple[DataSource, ...] = ()
    glossary: tuple[Term, ...] = ()
    examples: tuple[Example, ...] = ()
    problems: tuple[str, ...] = ()  # what the service finds wrong with the agent
    unread: tuple[str, ...] = ()  # a sentence for each part that could not be read

    @property
    def starters(self) -> list[str]:
        """Return the first example questions."""
        return list(dict.fromkeys(e.question for e in self.examples if e.question))[:MAX_STARTERS]

    def tools_called(self, name: str) -> list[AgentTool]:
        """Return the tools with this name, or else with this id or toolset/id."""
        named = [tool for tool in self.tools if tool.name == name]
        return named or [tool for tool in self.tools if name in (tool.id, tool.full_name)]


class ToolResult(Value, frozen=True):
    """What a server-side tool gave when it was run by hand."""

    response: JsonObject
    variables: JsonObject = {}
    citations: JsonObject = {}

    @property
    def failed(self) -> bool:
        return self.response.get("error") is not None
