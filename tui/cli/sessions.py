"""`callboard sessions`: lists, searches, renames and deletes stored sessions."""

import json
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from tui.cli.common.options import config_options, open_workspace
from tui.render.lines import one_line

if TYPE_CHECKING:
    from tui.storage.store import Summary


@click.command()
@click.argument("query", nargs=-1)
@click.option("--format", type=click.Choice(["text", "json"], case_sensitive=False), default="text")
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=50,
    show_default=True,
    help="List at most this many sessions, or all of them with 0.",
)
@click.option("--rename", nargs=2, metavar="SESSION TITLE", help="Give a session a title.")
@click.option("--delete", metavar="SESSION", multiple=True, help="Delete a session for good.")
@config_options
def sessions(
    query: tuple[str, ...],
    format: str,
    limit: int,
    rename: tuple[str, str] | None,
    delete: tuple[str, ...],
) -> None:
    """List the stored sessions, or those that hold every word of QUERY."""
    store = open_workspace().store
    if rename:
        store.rename(store.find(rename[0]).id, rename[1])
    for summary in dict.fromkeys(map(store.find, delete)):
        store.delete(summary.id)
        click.echo(f"Deleted {summary.id}: {one_line(summary.title)}", err=True)
    if rename or delete:
        return
    found = store.search(" ".join(query), limit + 1 if limit else None)
    if limit and len(found) > limit:
        click.echo(f"These are the latest {limit}. --limit 0 lists them all.", err=True)
        del found[limit:]
    if format == "json":
        click.echo(json.dumps([_as_json(summary) for summary in found], indent=2))
    elif found:
        click.echo(_as_table(found))
    else:
        click.echo("No session matches." if query else "No session is stored yet.", err=True)


def _as_json(summary: "Summary") -> dict[str, object]:
    names = ("id", "title", "agent", "version", "target", "turns")
    facts = {name: getattr(summary, name) for name in names}
    return facts | {
        name: datetime.fromtimestamp(getattr(summary, name), UTC).isoformat(timespec="seconds")
        for name in ("created", "updated")
    }


def _as_table(found: list["Summary"]) -> str:
    width = min(max(len(summary.agent_and_version) for summary in found), 36)
    return "\n".join(
        f"{s.id}  {datetime.fromtimestamp(s.updated):%Y-%m-%d %H:%M}  {s.turns:>3}  "
        + one_line(f"{s.agent_and_version:<{width}}  {s.title or s.draft[:80] or 'Untitled'}")
        for s in found
    )
