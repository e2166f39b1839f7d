"""Commands that work on a session's tables and queries."""

from pathlib import Path

from models.entries import Turn
from models.errors import CallboardError, InputError
from tui.files import file_name, user_path
from tui.ui.commands.context import Context
from tui.ui.commands.table import command
from tui.ui.widgets.dialogs import ask_text, pick, saying_if_slow, show_toast


def _while_typing(context: Context, query: str) -> list[str]:
    """Offer no completions, but have the engine ready by the time the query is."""
    if query and context.view.shown.shows_details:
        context.session.sql.prepare(query)
    return []


@command(
    "sql [QUERY]",
    "Query this session's tables on your machine, or list their names",
    options=_while_typing,
)
async def sql(context: Context, query: str) -> None:
    _refuse_if_presenting(context, "Your own queries")
    if context.view.replayer:  # its prompt takes no typing
        query = await ask_text(context.app, "Your query, or nothing to list the tables") or ""
    if query.lower().rstrip("; ").split() not in ([], ["show", "tables"]):
        context.view.run_worker(_run_sql(context, query))  # the prompt stays free meanwhile
        return
    from tui.ui.data.listings import tables_dialog

    if not (tables := context.session.sql.tables()):
        raise CallboardError("This session has no tables yet.")
    await context.app.push_screen(tables_dialog(tables))


async def _run_sql(context: Context, query: str) -> None:
    try:
        with saying_if_slow(context.app, "Your query is running. Esc stops it."):
            table = await context.session.sql.run(query)
    except CallboardError as error:
        show_toast(context.app, str(error), problem=True)
        if context.view.display and not (context.prompt.text or context.view.replayer):
            context.prompt.restore(f"/sql {query}")
    else:
        (await context.view.show_pane("data", focus=False)).show(table)


@command("queries [TURN]", "List every query of a turn, with its cost", needs="data_results")
async def queries(context: Context, number: str) -> None:
    from models.queries import queries_of
    from tui.ui.data.listings import QueriesDialog

    _refuse_if_presenting(context, "Queries")
    turns = [turn.number for turn in context.session.conversation.turns if queries_of(turn)]
    if not turns:
        raise CallboardError("The agent has run no query yet.")
    if number and number not in map(str, turns):
        raise InputError(f"These turns ran a query: {', '.join(map(str, turns))}.")
    await context.app.push_screen(QueriesDialog(context.session, turns, int(number or turns[-1])))


@command("save [FOLDER]", "Save all tables and charts in a folder")
async def save(context: Context, folder: str) -> None:
    views = [context.view]
    if len(tabs := context.tabs.views) > 1:
        choice = await pick(
            context.app, "Save the results of", ["This tab", f"All {len(tabs)} tabs"]
        )
        if choice is None:
            return
        views = tabs if choice else views
    suggested = file_name(await context.session.title(), "")
    folder = folder or await ask_text(context.app, "Save all in the folder", suggested) or ""
    if folder.strip():
        turns = [turn for view in views for turn in view.shown.turns()]
        context.app.run_worker(_save(context, user_path(folder), turns))  # the prompt stays free


async def _save(context: Context, folder: Path, turns: list[Turn]) -> None:
    from tui.export.folder import save_folder

    try:
        with saying_if_slow(context.app, f"Saving in {folder}…"):
            saved, problems = await save_folder(folder, turns, context.tabs.around.charts)
    except CallboardError as error:
        show_toast(context.app, str(error), problem=True)
    else:
        show_toast(context.app, "\n".join([saved, *problems]), problem=bool(problems))


def _refuse_if_presenting(context: Context, what: str) -> None:
    if not context.view.shown.shows_details:
        raise CallboardError(f"{what} are hidden while presenting.")
