"""The settings of a full-screen chart, and the questions that change them."""

import asyncio
import re
from collections.abc import Sequence
from typing import Any, get_args

from textual.app import App

from models.errors import CallboardError
from models.tables import Table
from models.values import JsonObject
from tui.render import wording
from tui.render.charts import ChartRenderer
from tui.render.charts.from_table.fields import Field, amounts_as_rows, fields_of
from tui.render.charts.from_table.from_spec import read_spec
from tui.render.charts.from_table.rows import ALL_ROWS, ROW_COUNT
from tui.render.charts.from_table.settings import (
    Aggregate,
    Kind,
    Settings,
    first_choice,
    usual_aggregate,
)
from tui.render.charts.from_table.spec import amounts_name, table_spec
from tui.render.charts.specs import chart_table, chart_title, table_of
from tui.render.table_files import OWN, incomplete_note
from tui.ui.widgets.dialogs import pick

_NO_COLOUR = "One colour"
_PIVOT = re.compile(r"\bpivot\b", re.IGNORECASE)


class ChartEditor:
    def __init__(self, fields: list[Field], settings: Settings, notes: Sequence[str]) -> None:
        """`notes` stand under the title of every chart that it makes."""
        self._fields, self._notes = fields, notes
        self.first = self.settings = settings

    @classmethod
    async def of_table(cls, table: Table, column: str, filtered: bool) -> "ChartEditor":
        """Start from the first choice for a table. `column` is preferred as the amount."""
        if not (table.rows and table.columns):
            raise CallboardError("There are no rows to chart.")
        fields = await asyncio.to_thread(lambda: amounts_as_rows(fields_of(table)))
        settings = await asyncio.to_thread(
            first_choice, fields, column, bool(_PIVOT.search(table.query))
        )
        only = f"Only the {wording.count(len(table.rows), 'filtered row')}." if filtered else ""
        return cls(fields, settings, list(filter(None, (OWN, only, incomplete_note(table)))))

    @classmethod
    async def of_spec(cls, spec: JsonObject, charts: ChartRenderer) -> "ChartEditor":
        """Start from the settings that come nearest to an existing chart."""
        table = await asyncio.to_thread(chart_table, spec)
        if table and spec.get("transform") and "data" in spec:
            table = table_of(await charts.rows(spec), spec)
        if not table:
            raise CallboardError("This chart has no rows of its own, so it cannot be changed.")
        original = f"“{chart_title(spec)}”" if chart_title(spec) else "the original chart"
        if subtitle := chart_title(spec, "subtitle"):  # it may say which rows these are
            original += f" ({subtitle.removesuffix('.')})"
        fields, settings, notes = await asyncio.to_thread(read_spec, spec, table)
        return cls(fields, settings, [f"Changed from {original}.", *notes])

    async def spec(self) -> JsonObject:
        return await asyncio.to_thread(table_spec, self._fields, self.settings, self._notes)

    async def ask(self, app: App[Any], setting: str) -> bool:
        """Ask for a new value of one setting, and return whether one was chosen."""
        question, options = self._options(setting)
        current = getattr(self.settings, "amounts" if setting == "y" else setting)
        names = [name + ("  (now)" if value == current else "") for name, value in options]
        if (index := await pick(app, question, names)) is None:
            return False
        changes: dict[str, Any] = {setting: options[index][1]}
        if setting == "y":
            y, *beside = options[index][1] or [None]
            aggregate = await asyncio.to_thread(usual_aggregate, y)
            changes = {"y": y, "beside": tuple(beside), "aggregate": aggregate}
        self.settings = self.settings._replace(**changes)
        return True

    def _options(self, setting: str) -> tuple[str, list[tuple[str, Any]]]:
        """Return the question for a setting, and the name and value of each answer."""
        fields = [(field.name, field) for field in self._fields]
        match setting:
            case "kind":
                return "Draw the chart as", [(kind, kind) for kind in get_args(Kind)]
            case "x":
                if (first := self.first.x) and first not in self._fields:  # two columns joined
                    fields.insert(0, (first.name, first))
                return "Show these categories, times or numbers", [*fields, (ALL_ROWS, None)]
            case "y":
                amounts = [self.first.amounts] if self.first.beside else []
                amounts += [(field,) for field in self._fields if field.numeric]
                named = [(amounts_name(each), each) for each in amounts]
                return "Show this amount", [*named, (ROW_COUNT, ())]
            case "colour" if self.settings.kind == "pie":
                raise CallboardError("A pie takes its colours from x.")
            case "colour":
                return "Colour by", [(_NO_COLOUR, None), *fields]
        if not self.settings.y or self.settings.kind == "scatter":
            raise CallboardError("This chart has no amounts to combine.")
        question = "Where rows share their x and colour, show their"
        return question, [(name, name) for name in get_args(Aggregate)]
