"""Puts the numbers of a reply's sources into its Markdown."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from models.entries import Reply
from tui.render.markdown.emphasis import find_emphasis
from tui.render.markdown.latex import FORMULA

# A marker may follow any character of `words`, the whole of a `unit`, or the signs that close
# `emphasis`, and nothing else.
_PARTS = re.compile(
    r"""
      ^[ \t>]*+(?:(?:[-+*]|\d+[.)])[ \t]+)?(?P<fence>`{3,}+(?!.*`)|~{3,}+)
        (?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t\r]*$|\Z)
    | ^[ ]*\[[^\[\]\n]+\]:[ ]*<?https?://.*
    | ^[-=*_|:> \t\r]++$
    | ^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)]|\#{1,6})(?=\s|$))++
    | (?<=[ \t])\#++[ \t\r]*$
    | (?P<unit>
          (?P<ticks>`++).{1,500}?(?<!`)(?P=ticks)(?!`)
        | !?\[(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,500}\]\((?:[^()\n]|\([^()\n]*\)){0,2000}\)
        | \[[^\[\]\n]{1,500}\]\[[^\[\]\n]{0,200}\]
        | <[^<>\s][^<>\n]{0,2000}>
        | https?://[^\s<>|]++
        | &\#?\w{1,32};
        | FORMULA
        | \\[^\s]
      )
    | `++
    | (?P<emphasis>[*_~]++)
    | (?P<words>(?:(?!https?://)[^\s*_~`|\\<&$!\[])++|[<&$!\[])
    """.replace("FORMULA", f"(?-x:{FORMULA.pattern})"),
    re.VERBOSE | re.MULTILINE,
)
_REST_OF_GRAPHEME = re.compile(
    "(?:[\u0300-\u036f\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.?){0,99}"
)
_LONGEST_EMPHASIS = 500  # a marker goes within a longer one, to stay near its words


class _Part(NamedTuple):
    start: int
    end: int
    divisible: bool


def cited(reply: Reply) -> str:
    """Return the text, with [n] at the nearest harmless place to each anchor."""
    text = reply.text
    if not reply.anchors:
        return text
    parts = list(_parts(text))
    starts = [part.start for part in parts]
    encoded = text.encode("utf-8", "surrogatepass")
    numbers: dict[int, set[int]] = defaultdict(set)
    byte = offset = 0
    for anchor in sorted(reply.anchors, key=lambda anchor: anchor.end):
        # Counting the bytes that start a character rounds up to a whole one.
        offset += sum(code & 0xC0 != 0x80 for code in encoded[byte : max(anchor.end, 0)])
        byte = max(anchor.end, 0)
        place = _place(text, parts[max(bisect_left(starts, offset) - 1, 0)], offset) if parts else 0
        numbers[place] |= {index + 1 for index in anchor.sources}
    pieces = []
    start = 0
    for place, cited_here in sorted(numbers.items()):
        marker = "".join(f"[{number}]" for number in sorted(cited_here))
        if marker and text.startswith("(", place):
            marker = marker[:-1] + "\\]"
        pieces += [text[start:place], marker, "\n\n" if marker and not place else ""]
        start = place
    return "".join([*pieces, text[start:]])


def _parts(text: str) -> Iterator[_Part]:
    emphasis_ends = _emphasis_ends(text)
    position = 0
    while part := _PARTS.search(text, position):
        start, position = part.span()
        if part.lastgroup in ("words", "unit"):
            yield _Part(start, position, part.lastgroup == "words")
        elif part.lastgroup == "emphasis" and start in emphasis_ends:
            position = emphasis_ends[start]
            yield _Part(start, position, False)


def _emphasis_ends(text: str) -> dict[int, int]:
    """Return where each short stretch of emphasis within a line ends, by where it starts."""
    ends = {}
    for line in re.finditer(r"^[^*_~\n]*+[*_~].*", text, re.MULTILINE):
        depth = start = 0
        for mark in find_emphasis(line[0]).marks:
            start, depth = start if depth else mark.start, depth + mark.change
            if not depth and mark.start - start <= _LONGEST_EMPHASIS + 1:
                ends[line.start() + start] = line.start() + mark.end
    return ends


def _place(text: str, part: _Part, offset: int) -> int:
    if not (part.divisible and part.start < offset < part.end):
        return part.end
    after_joiner = text[offset - 1] == "\u200d"
    rest = _REST_OF_GRAPHEME.match(text, offset - 1 if after_joiner else offset)
    return rest.end() if rest else offset
