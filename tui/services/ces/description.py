"""Makes an app's description from its parts, which have the shape of an AppSnapshot."""

from collections.abc import Iterator, Sequence

from models.description import AgentDescription, AgentTool, SubAgent, Variable
from models.values import JsonObject
from models.wire.raw import list_at, object_at, objects_at, resource_id, text_at
from tui.services.ces.tools import display_name, schema_at


def describe_app(
    snapshot: JsonObject, version: str, tools: Sequence[AgentTool] = (), unread: Sequence[str] = ()
) -> AgentDescription:
    app, agents = object_at(snapshot, "app"), objects_at(snapshot, "agents")
    names = {
        (kind, resource_id(item.get("name"))): display_name(item)
        for kind in ("agents", "tools", "toolsets")
        for item in objects_at(snapshot, kind)
    }
    root = resource_id(app.get("rootAgent"))
    described = [_sub_agent(agent, root, names) for agent in agents]
    problems = [str(error) for error in list_at(app, "validationErrors")]
    problems += [f"{display_name(a)}: {e}" for a in agents for e in list_at(a, "validationErrors")]
    return AgentDescription(
        text_at(app, "displayName"),
        text_at(app, "description"),
        version,
        text_at(app, "globalInstruction"),
        agents=tuple(sorted(described, key=lambda agent: not agent.root)),
        tools=tuple(sorted(tools, key=lambda tool: (tool.toolset, tool.name.lower()))),
        variables=tuple(_variables(app)),
        problems=tuple(problems),
        unread=tuple(unread),
    )


def experiment_warning(deployment: JsonObject) -> list[str]:
    release = object_at(object_at(deployment, "experimentConfig"), "versionRelease")
    if release.get("state") != "RUNNING" or len(list_at(release, "trafficAllocations")) < 2:
        return []
    return ["This deployment splits its traffic between versions, so another one may answer."]


def _sub_agent(agent: JsonObject, root: str, names: dict[tuple[str, str], str]) -> SubAgent:
    def named(kind: str, resources: list[str]) -> tuple[str, ...]:
        return tuple(names.get((kind, one), one) for one in map(resource_id, resources))

    toolsets = [text_at(entry, "toolset") for entry in objects_at(agent, "toolsets")]
    return SubAgent(
        display_name(agent),
        text_at(agent, "description") or text_at(agent, "generatedSummary"),
        text_at(agent, "instruction"),
        root=resource_id(agent.get("name")) == root,
        children=named("agents", list_at(agent, "childAgents")),
        tools=named("tools", list_at(agent, "tools")) + named("toolsets", toolsets),
    )


def _variables(app: JsonObject) -> Iterator[Variable]:
    for key in ("variableDeclarations", "predefinedVariableDeclarations"):
        for item in objects_at(app, key):
            name, about = text_at(item, "name"), text_at(item, "description")
            yield Variable(name, about, schema_at(item, "schema"), key.startswith("predefined"))
