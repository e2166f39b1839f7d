"""A comparison as one page, with the two sides of each turn in columns."""

from collections.abc import Sequence

from models.entries import Turn
from models.events import Chart
from tui.compare.comparison import Comparison
from tui.compare.detail import Beside, Charts, Part, detail_of
from tui.compare.differences import TurnDifferences
from tui.compare.pairs import TurnPair
from tui.export.outline import outline, shortened
from tui.export.page.document import Writer, framed
from tui.export.page.tags import tag, text
from tui.render.charts import ChartRenderer
from tui.render.charts.shared_colours import with_shared_colours

_TONES = {"same": "muted", "different": "warning", "not compared": "error"}
_TAGS = {"kept": "span", "gone": "del", "added": "ins"}


async def to_comparison_page(comparison: Comparison, charts: ChartRenderer) -> str:
    """Return the page. The detail of a turn that differs is unfolded."""
    writer, names = Writer(charts), comparison.labels
    body = [
        await _turn(pair, pair.differences, names, writer)
        for pair in comparison.pairs
        if pair.differences
    ]
    cut = [f"{side.label} is cut short" for side in comparison.sides if side.is_cut]
    title = " against ".join(names)
    return framed(title, [comparison.summary, *cut], tag("div", "\n".join(body), "comparison"))


async def _turn(pair: TurnPair, turn: TurnDifferences, names: Sequence[str], writer: Writer) -> str:
    asked = tag("h2", f"Turn {pair.number}") + tag("p", text(pair.question), "words")
    charts = with_shared_colours(
        *(side.chart if side else None for side in (turn.left, turn.right))
    )
    answers = [
        tag("h2", text(name)) + await _answer(each, writer, charts)
        for name, each in zip(names, pair.turns, strict=True)
    ]
    detail = "".join(_part(part) for part in detail_of(turn))
    summary = tag("summary", text(turn.summary), _TONES[turn.verdict])
    folded = f"<details{' open' if turn.found else ''}>{summary}{detail}</details>"
    return tag("section", asked, "you") + tag("section", _columns(*answers), "agent") + folded


async def _answer(turn: Turn | None, writer: Writer, charts: dict[int, Chart]) -> str:
    sections = outline([turn], traces=False) if turn else []
    parts = [part for each in sections if each.speaker == "Agent" for part in each.parts]
    return await writer.parts(shortened([charts.get(id(part), part) for part in parts]))


def _part(part: Part) -> str:
    if isinstance(part, Charts):
        return ""  # both stand side by side in the answers above
    heading = tag("p", text(part.label), "label warning" if part.is_behaviour else "label muted")
    if isinstance(part, Beside):
        return heading + _columns(
            *(tag("p", text(each), "words") for each in (part.left, part.right))
        )
    lines = (" ".join(tag(_TAGS[kind], text(words)) for kind, words in line) for line in part.lines)
    return heading + "".join(tag("p", line) for line in lines)


def _columns(left: str, right: str) -> str:
    return tag("div", tag("div", left) + tag("div", right), "sides")
