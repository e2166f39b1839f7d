"""Completes a slash command, or a choice's number, as it is typed."""

from itertools import takewhile

from tui.render.lines import MUTED, PRIMARY, Line, crop, one_line
from tui.ui.commands.context import Context
from tui.ui.commands.table import listed

SHOWN = 6


def completion_lines(context: Context, text: str, width: int) -> list[Line]:
    if choice := context.view.choices.get(text):  # not on Enter: the number may be the message
        return [[], crop([("tab sends  ", MUTED), (one_line(choice.utterance), PRIMARY)], width)]
    found = _candidates(context, text)
    column = max((len(label) for _, label, _ in found[:SHOWN]), default=0) + 2
    lines = [
        crop([(one_line(label).ljust(column), PRIMARY), (help, MUTED)], width)
        for _, label, help in found[:SHOWN]
    ]
    if len(found) > SHOWN:
        lines.append([(f"{len(found) - SHOWN} more; tab completes, f1 lists all", MUTED)])
    return [[], *lines] if lines else []


def completed(context: Context, text: str) -> str:
    """Return the text completed as far as the candidates agree, or else the first of them."""
    texts = [completion for completion, _, _ in _candidates(context, text)] or [text]
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    shared = "".join(letters[0] for letters in alike)
    return shared if len(shared) > len(text) else texts[0]


def _candidates(context: Context, text: str) -> list[tuple[str, str, str]]:
    """Return each candidate's completed text, label and description."""
    if not text.startswith("/") or "\n" in text:
        return []
    name, space, begun = text[1:].partition(" ")
    found = []
    for command in sorted(
        listed(context.session.capabilities), key=lambda command: command.name != name
    ):
        usage = f"/{command.name} {command.argument}".strip()
        if not space and command.name.startswith(name.lower()):
            gap = " " if command.argument else ""
            found.append((f"/{command.name}{gap}", usage, command.help))
        elif command.name == name:
            options = command.options(context, begun) if command.options else []
            found += [(f"/{name} {one}", one, "") for one in options if one.startswith(begun)]
            found = found or [(text, usage, command.help)]
    return found
