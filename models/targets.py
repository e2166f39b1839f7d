"""The ways to name an agent."""

import re
from typing import Literal

from models.errors import InputError
from models.records import ServiceName
from models.values import Value

_ID = r"[A-Za-z0-9][\w.:-]*"
RESOURCE_NAME = re.compile(
    rf"projects/(?P<project>{_ID})/locations/(?P<location>[a-z0-9-]+)/"
    rf"(?:apps/(?P<app>[\w-]+)(?:/deployments/(?P<deployment>[\w-]+))?"
    rf"|dataAgents/(?P<agent>[\w-]+))",
    re.ASCII,
)
_INLINE: dict[str, tuple[str, str]] = {
    "bq": (r"[\w.:-]+\.\w+\.[^.,`]+", "bq:PROJECT.DATASET.TABLE"),
    "looker": (r"[\w-]+/[\w-]+", "looker:MODEL/EXPLORE"),
    "studio": (r"[\w-]+", "studio:DATASOURCE_ID"),
}


class Target(Value, frozen=True):
    kind: Literal["app", "agent", "bq", "looker", "studio"]
    name: str = ""  # the app's or data agent's resource name
    project: str = ""
    location: str = ""
    deployment: str = ""  # its id
    sources: tuple[str, ...] = ()  # inline tables, explores or data sources

    @property
    def service(self) -> ServiceName:
        return "ces" if self.kind == "app" else "analytics"

    @property
    def label(self) -> str:
        names = self.sources or (self.name,)
        return ", ".join(re.split(r"[./]", name)[-1] for name in names)


def parse_target(text: str) -> Target | None:
    """None if the text is not meant as a resource name or an inline source."""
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
