"""Shows the labels that a spec has for its fields, wherever Vega-Lite would show a bare name."""

import re

from models.values import JsonObject, to_json
from tui.render.lines import one_line

# Vega-Lite's own titles are a name, perhaps as in `Sum of name` or `name (binned)`.
_AUTOMATIC_TITLE = re.compile(r"(\w+ of )?(.+?)( \([\w-]+\))?")


def field_labels(spec: JsonObject) -> dict[str, str]:
    """Return each field's label by its name. The audience view puts them into a spec."""
    match spec:
        case {"usermeta": {"field_labels": dict(labels)}}:
            return {one_line(name): one_line(str(label)) for name, label in labels.items()}
    return {}


def labelled(title: str, labels: dict[str, str]) -> str:
    """Return a title with labels for the names in it. Layers join their titles with commas."""

    def relabelled(part: str) -> str:
        found = _AUTOMATIC_TITLE.fullmatch(part.replace("\\", ""))
        if not (found and (label := labels.get(found[2]))):
            return part
        if found[1] and label[1:2].islower():  # it no longer begins the title
            label = label[0].lower() + label[1:]
        return (found[1] or "") + label + (found[3] or "")

    return ", ".join(map(relabelled, title.split(", ")))


def label_guides(group: JsonObject, labels: dict[str, str]) -> None:
    """Relabel the axes, the legends and the facets' title of one Vega group, in place."""
    for guide in (*group.get("axes", ()), *group.get("legends", ())):
        if isinstance(guide.get("title"), str):
            guide["title"] = labelled(guide["title"], labels)
    if str(group.get("role")).endswith("-title") and isinstance(group["title"]["text"], str):
        group["title"]["text"] = labelled(group["title"]["text"], labels)
    # Where fields are folded or repeated, their names are a legend's entries.
    names, words = to_json(list(labels)), to_json(list(labels.values()))
    entry = {"signal": f"{words}[indexof({names}, datum.value)] || datum.label"}
    for legend in group.get("legends", ()):
        legend.setdefault("encode", {}).setdefault("labels", {"update": {"text": entry}})
