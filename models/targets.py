"""The ways to name an agent."""

import re
from typing import Literal

from models.errors import InputError
from models.records import ServiceName
from models.values import Value

_ID = r"[A-Za-z0-9][\w.:-]*"
PROJECT_ID = re.compile(_ID, re.ASCII)  # or its number
RESOURCE_NAME = re.compile(
    rf"projects/(?P<project>{_ID})/locations/(?P<location>[a-z0-9-]+)/"
    rf"(?:apps/(?P<app>[\w-]+)(?:/deployments/(?P<deployment>[\w-]+))?"
    rf"|dataAgents/(?P<agent>[\w-]+))",
    re.ASCII,
)
CONVERSATION_ID = re.compile(r"\w[\w.:-]*", re.ASCII)
_CONVERSATION_NAME = re.compile(
    rf"(?P<parent>projects/{_ID}/locations/[a-z0-9-]+(?:/apps/[\w-]+)?)"
    rf"/conversations/(?P<id>{CONVERSATION_ID.pattern})/?",
    re.ASCII,
)
# A project within a domain, such as example.com:shop, has dots of its own.
_BIGQUERY = r"((?:[\w-]+(?:\.[\w-]+)+:)?[\w-]+)\.(\w+)(?:\.([^.,`]+))?"
CONTEXTS = ("published", "staging")
_INLINE: dict[str, tuple[str, str]] = {
    "bq": (_BIGQUERY, "bq:PROJECT.DATASET or bq:PROJECT.DATASET.TABLE"),
    "looker": (r"[\w-]+/[\w-]+", "looker:MODEL/EXPLORE"),
    "studio": (r"[\w-]+", "studio:DATASOURCE_ID"),
}


class Target(Value, frozen=True):
    kind: Literal["app", "agent", "bq", "looker", "studio"]
    name: str = ""  # the app's or data agent's resource name
    project: str = ""
    location: str = ""
    deployment: str = ""  # its id
    sources: tuple[str, ...] = ()  # inline tables, datasets, explores or data sources

    @property
    def service(self) -> ServiceName:
        return "ces" if self.kind == "app" else "analytics"

    @property
    def label(self) -> str:
        names = self.sources or (self.name,)
        return ", ".join(re.split(r"[./]", name)[-1] for name in names)


def parse_target(text: str) -> Target | None:
    """Return the target, or None if the text is neither a resource name nor an inline source."""
    if match := RESOURCE_NAME.fullmatch(text.rstrip("/")):
        return Target(
            "app" if match["app"] else "agent",
            match[0].partition("/deployments/")[0],
            match["project"],
            match["location"],
            match["deployment"] or "",
        )
    if text.startswith("projects/"):
        raise InputError(
            f"{text} is not an agent's name. Expected projects/P/locations/L/ and then "
            "apps/A, apps/A/deployments/D or dataAgents/A."
        )
    kind, colon, listed = text.partition(":")
    if not colon or kind not in _INLINE:
        return None
    pattern, form = _INLINE[kind]
    sources = tuple(source.strip() for source in listed.split(","))
    if not all(re.fullmatch(pattern, source) for source in sources):
        raise InputError(f"{text} is not of the form {form}[,...].")
    return Target(kind, sources=sources)  # type: ignore[arg-type]


def split_context(text: str) -> tuple[str, str]:
    """Split `@staging` or `@published` off a TARGET. The second part is empty without one."""
    name, at, context = text.rpartition("@")
    return (name, context.lower()) if at and context.lower() in CONTEXTS else (text, "")


def bigquery_parts(source: str) -> tuple[str, str, str]:
    """Return the project, dataset and table of a `bq:` source. A whole dataset has no table."""
    match = re.fullmatch(_BIGQUERY, source)
    assert match, "parse_target has checked it"
    return match[1], match[2], match[3] or ""


def conversation_parent(text: str) -> str:
    """Return the app or location in a conversation's resource name, or "" for other text."""
    match = _CONVERSATION_NAME.fullmatch(text)
    return match["parent"] if match else ""


def conversation_id(name: str) -> str:
    """Return the id in a conversation's id or resource name. Raises InputError."""
    identity = name.strip().rstrip("/").rpartition("/")[2]
    if not CONVERSATION_ID.fullmatch(identity):
        raise InputError(f"{name} is not a conversation's id.")
    return identity
