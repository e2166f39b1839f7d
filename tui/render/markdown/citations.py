"""Puts the numbers of a reply's sources into its Markdown."""

import re
from bisect import bisect_left
from collections import defaultdict

from models.entries import Reply
from tui.render.markdown.latex import FORMULA

# A marker may follow any character of `words` or the whole of a `unit`, and nothing else.
_PARTS = re.compile(
    r"""
      ^[ \t>]*+(?:(?:[-+*]|\d+[.)])[ \t]+)?(?P<fence>`{3,}+(?!.*`)|~{3,}+)
        (?s:.*?)(?:^[ \t>]*+(?P=fence)[`~]*[ \t\r]*$|\Z)
    | ^[-=*_|:> \t\r]++$
    | ^(?:[ \t>]|(?:[-+*]|\d{1,9}[.)]|\#{1,6})(?=\s|$))++
    | (?<=[ \t])\#++[ \t\r]*$
    | (?P<unit>
          (?P<ticks>`++).{1,500}?(?<!`)(?P=ticks)(?!`)
        | !?\[(?:[^\[\]\n]|\[[^\[\]\n]*\]){0,500}\]\((?:[^()\n]|\([^()\n]*\)){0,2000}\)
        | (?P<stress>\*{1,3}+|~~|(?<!\w)_{1,3}+)(?!\s).{1,500}?(?<![\s*_~])[*_~]*(?P=stress)
        | <[^<>\s][^<>\n]{0,2000}>
        | https?://[^\s<>|]++
        | &\#?\w{1,32};
        | FORMULA
        | \\[^\s]
      )
    | (?P<words>(?:(?!https?://)[^\s*_~`|\\<&$!\[])++|[<&$!\[])
    """.replace("FORMULA", f"(?-x:{FORMULA.pattern})"),
    re.VERBOSE | re.MULTILINE,
)
_REST_OF_GRAPHEME = re.compile(
    "(?:[\u0300-\u036f\u20d0-\u20ff\u3099\u309a\ufe00-\ufe0f\U0001f3fb-\U0001f3ff]|\u200d.?)*"
)


def cited(reply: Reply) -> str:
    """The text, with [n] at the nearest harmless place to each anchor."""
    text = reply.text
    if not reply.anchors:
        return text
    parts = [part for part in _PARTS.finditer(text) if part["unit"] or part["words"]]
    starts = [part.start() for part in parts]
    encoded = text.encode("utf-8", "surrogatepass")
    numbers: dict[int, set[int]] = defaultdict(set)
    byte = offset = 0
    for anchor in sorted(reply.anchors, key=lambda anchor: anchor.end):
        # Counting the bytes that start a character rounds up to a whole one.
        offset += sum(code & 0xC0 != 0x80 for code in encoded[byte : max(anchor.end, 0)])
        byte = max(anchor.end, 0)
        place = _place(parts[max(bisect_left(starts, offset) - 1, 0)], offset) if parts else 0
        numbers[place] |= {index + 1 for index in anchor.sources if 0 <= index < len(reply.sources)}
    pieces = []
    start = 0
    for place, cited_here in sorted(numbers.items()):
        marker = "".join(f"[{number}]" for number in sorted(cited_here))
        if marker and text.startswith("(", place):
            marker = marker[:-1] + "\\]"
        pieces += [text[start:place], marker, "\n\n" if marker and not place else ""]
        start = place
    return "".join([*pieces, text[start:]])


def _place(part: re.Match[str], offset: int) -> int:
    if part["unit"] or not part.start() < offset < part.end():
        return part.end()
    rest = _REST_OF_GRAPHEME.match(part.string, offset - 1 + (part.string[offset - 1] != "\u200d"))
    return rest.end() if rest else offset
