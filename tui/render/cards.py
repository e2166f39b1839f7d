"""Cards, and the buttons that send a choice."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

from models.events import Card, Choice
from tui.render.lines import (
    BOLD,
    MUTED,
    PLAIN,
    Line,
    TextStyle,
    clean,
    indent,
    line_width,
    one_line,
    spread,
    web_url,
)
from tui.render.wrap import wrap

NARROWEST_CARD, WIDEST_CARD, GAP = 24, 48, 2


def cards_lines(cards: Sequence[Card], width: int, written: bool) -> list[Line]:
    if written:
        stacked = ([[], *_card_text(card, width, written)] for card in cards)
        return [line for card in stacked for line in card][1:]
    across = max(1, min(len(cards), (width + GAP) // (NARROWEST_CARD + GAP)))
    each = min(WIDEST_CARD if len(cards) > 1 else 64, (width + GAP) // across - GAP)
    lines: list[Line] = []
    for start in range(0, len(cards), across):
        texts = [_card_text(card, each - 3, written) for card in cards[start : start + across]]
        if start:
            lines.append([])
        for row in zip_longest(*texts):
            lines.append([span for line in row for span in _on_surface(line or [], each)][:-1])
    return lines


def _card_text(card: Card, width: int, written: bool) -> list[Line]:
    parts = ((card.title, BOLD), (card.subtitle, MUTED), (card.text, PLAIN))
    lines = [line for text, style in parts if text for line in wrap([(clean(text), style)], width)]
    for name, value in card.facts:
        label, fact = (one_line(name), MUTED), (one_line(value), PLAIN)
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


def _on_surface(line: Line, width: int) -> Line:
    padding = " " * (width - 2 - line_width(line))
    spans = [("▎ ", TextStyle("accent")), *line, (padding, PLAIN)]
    return [
        *((text, style._replace(background="surface")) for text, style in spans),
        (" " * GAP, PLAIN),
    ]


def choices_lines(choices: Sequence[Choice], width: int, first: int, written: bool) -> list[Line]:
    """Buttons, numbered from `first`. With 0 they belong to an earlier turn, and only show."""
    lines: list[Line] = []
    room = 0
    for number, choice in enumerate(choices, first):
        label = one_line(choice.label + (f": {choice.description}" if choice.description else ""))
        if written:
            lines += wrap([(f"- {label}", MUTED)], width)
            continue
        action = f"choose:{number}" if first else ""
        style = TextStyle("primary" if first else "muted", "surface", action=action)
        key = f" {number} " if 0 < first <= number <= 9 else " "
        button: Line = [(key, style._replace(colour="accent", bold=True)), (f"{label} ", style)]
        size = len(key) + cell_len(label) + 1
        if size + GAP <= room:
            lines[-1] += [(" " * GAP, PLAIN), *button]
            room -= size + GAP
        else:
            head, *rest = wrap(button[1:], width - len(key))
            lines += [[button[0], *head], *indent(rest, " " * len(key), style)]
            room = width - size
    return lines
