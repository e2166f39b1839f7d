"""Cards, and the buttons that send a choice."""

from collections.abc import Sequence

from models.events import Card, Choice
from tui.render.lines import (
    BOLD,
    FAINT,
    MUTED,
    PLAIN,
    QUIET,
    Line,
    TextStyle,
    clean,
    indent,
    line_width,
    on_background,
    one_line,
    spread,
    web_url,
)
from tui.render.wrap import wrap

NARROWEST_CARD, WIDEST_CARD, GAP = 24, 44, 2
WIDEST_TEXT_CARD = 92
WIDEST_CHOICES = 120


def cards_lines(cards: Sequence[Card], width: int, written: bool) -> list[Line]:
    if written:
        stacked = ([[], *_words(card, width), *_facts(card, width, written)] for card in cards)
        return [line for card in stacked for line in card][1:]
    across = _evenly(len(cards), (width + GAP) // (NARROWEST_CARD + GAP))
    widest = WIDEST_CARD if any(card.facts for card in cards) else WIDEST_TEXT_CARD
    each = min(widest, (width + GAP) // across - GAP)
    rows = (_row(cards[start : start + across], each) for start in range(0, len(cards), across))
    return [line for row in rows for line in ([], *row)][1:]


def _evenly(count: int, most: int) -> int:
    """Return how many of `count` items go in a row, at most `most`, to fill the rows evenly."""
    rows = -(-count // max(most, 1))
    return -(-count // rows) if count else 1


def _row(cards: Sequence[Card], width: int) -> list[Line]:
    """Draw cards side by side and equally tall, with their facts at the foot."""
    parts = [(_words(card, width - 3), _facts(card, width - 3, False)) for card in cards]
    height = max(len(words) + len(facts) for words, facts in parts)
    columns = [words + [[]] * (height - len(words) - len(facts)) + facts for words, facts in parts]
    edge = ("▎ ", TextStyle("accent"))
    return [
        _joined([on_background([edge, *line], "surface", width) for line in row])
        for row in zip(*columns, strict=True)
    ]


def _joined(cells: Sequence[Line]) -> Line:
    return [span for cell in cells for span in ((" " * GAP, PLAIN), *cell)][1:]


def _words(card: Card, width: int) -> list[Line]:
    parts = ((card.title, BOLD), (card.subtitle, MUTED if card.text else PLAIN), (card.text, PLAIN))
    return [line for text, style in parts if text for line in wrap([(clean(text), style)], width)]


def _facts(card: Card, width: int, written: bool) -> list[Line]:
    lines: list[Line] = []
    for name, value in card.facts:
        total = is_total(name)
        label = (one_line(name), BOLD if total else MUTED)
        fact = (one_line(value), BOLD if total or name == "Price" else PLAIN)
        if total and lines and not written:
            lines.append([("─" * width, FAINT)])
        if not written and line_width([label, fact]) + 2 <= width:
            lines.append(spread([label], [fact], width))
        else:
            lines += wrap([label, (": ", MUTED), fact], width)
    for link in card.links:
        url = web_url(link.url)
        line: Line = [(one_line(link.label), TextStyle("primary", underline=bool(url), link=url))]
        if link.url and (written or not url):
            line.append((f"  {one_line(link.url)}", MUTED))
        lines += wrap(line, width)
    return lines


def is_total(name: str) -> bool:
    """Return whether a card's fact is the sum of the others."""
    return name.lower() in ("total", "grand total", "order total", "total price", "total cost")


def choices_lines(choices: Sequence[Choice], width: int, first: int, written: bool) -> list[Line]:
    """Draw buttons, numbered from `first`. With 0 they belong to an earlier turn, and recede."""
    labels = [one_line(": ".join(filter(None, (c.label, c.description)))) for c in choices]
    if written:
        return [line for label in labels for line in wrap([(f"- {label}", MUTED)], width)]
    width = min(width, WIDEST_CHOICES)
    background = "surface" if first else ""
    buttons = [
        _button(number if first else 0, label, width) for number, label in enumerate(labels, first)
    ]
    widths = _column_widths([max(map(line_width, button)) + 1 for button in buttons], width)
    lines = []
    for start in range(0, len(buttons), len(widths)):
        # A button of several lines is as wide as the screen, so it is alone in its row.
        for parts in zip(*buttons[start : start + len(widths)], strict=True):
            cells = zip(parts, widths, strict=False)
            lines.append(_joined([on_background(part, background, size) for part, size in cells]))
    return lines


def _button(number: int, label: str, width: int) -> list[Line]:
    style = TextStyle("primary", action=f"choose:{number}") if number else QUIET
    key = (f" {number} ", style._replace(colour="accent", bold=True))
    head, *rest = wrap([(label, style)], width - 4)
    lines = [[key if 0 < number <= 9 else (" · ", style), *head], *indent(rest, "   ", style)]
    return [on_background(line, "", width - 1) for line in lines] if rest else lines


def _column_widths(sizes: Sequence[int], width: int) -> list[int]:
    """Return the columns of the widest even grid that holds buttons of these sizes."""
    for most in range(min(len(sizes), width // 6), 1, -1):
        across = _evenly(len(sizes), most)
        widths = [max(sizes[column::across]) for column in range(across)]
        if sum(widths) + GAP * (across - 1) <= width:
            return widths
    return [max(sizes, default=0)]
