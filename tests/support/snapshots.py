"""Compares the screen with a stored picture of it: its text, and then the style of each run."""

import os
from difflib import unified_diff
from itertools import groupby
from pathlib import Path

from tests.support.waiting import until

FOLDER = Path(__file__).parents[1] / "screen" / "snapshots"
HOW_TO_UPDATE = "If the change is meant, run the test with UPDATE_SNAPSHOTS=1 and read the diff."


def picture(app):
    strips = app.screen._compositor.render_strips()
    lines = [strip.text.rstrip() for strip in strips]
    runs = []
    for row, strip in enumerate(strips, 1):
        for look, segments in groupby(strip, lambda segment: _look(segment.style)):
            if text := "".join(segment.text for segment in segments).strip():
                runs.append(f"{row:>2}  {look:<26} {text[:30].rstrip()}")
    return "\n".join([*lines, "", "row style                      text", *runs, ""])


def _look(style):
    marks = [name for name in ("bold", "italic", "underline", "reverse") if getattr(style, name)]
    colours = (
        colour.get_truecolor().hex if colour else "-" for colour in (style.color, style.bgcolor)
    )
    return " ".join([" on ".join(colours), *marks])


async def matches_snapshot(screen, name):
    """Wait until the screen is the stored one, since a pane takes several passes to open."""
    path = FOLDER / f"{name}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        await screen.pilot.pause(0.5)
        path.write_text(picture(screen.app), encoding="utf-8", newline="\n")
    stored = path.read_text(encoding="utf-8")

    def difference():
        lines = unified_diff(stored.split("\n"), picture(screen.app).split("\n"), lineterm="")
        return "\n".join([f"{name}: {HOW_TO_UPDATE}", *lines])

    await until(lambda: picture(screen.app) == stored, timeout=5, explain=difference)
