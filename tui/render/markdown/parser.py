"""markdown-it's inline parser, with formulas and bare URLs."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from tui.render.markdown.latex import FORMULA, readable

_SCHEME = re.compile(r"(?<![a-z0-9])https?$", re.IGNORECASE)
_AFTER_SCHEME = re.compile(
    r"""://(?:[^\s<>()\[\]`"\\\u2018-\u201f\u3000-\u303f\uff00-\uff65]|\([^\s<>()]*\))+"""
)


class Parser(MarkdownIt):
    """Destinations stay as they were written: `web_url` decides later which may be opened."""

    def __init__(self) -> None:
        super().__init__("commonmark", {"maxNesting": 30})
        self.enable("strikethrough")
        self.inline.ruler.before("escape", "formula", _formula)
        self.inline.ruler.before("escape", "bare_url", _bare_url)

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax)
    if not match or not (text := readable(match[0])):
        return False
    if not silent:
        state.pending += text
    state.pos = match.end()
    return True


def _bare_url(state: StateInline, silent: bool) -> bool:
    rest = _AFTER_SCHEME.match(state.src, state.pos, state.posMax)
    if silent or not rest or not (scheme := _SCHEME.search(state.pending[-6:])):
        return False
    address = rest[0].rstrip(".,:;!?'*_~")
    state.pending = state.pending[: -len(scheme[0])]
    state.push("bare_url", "", 0).content = scheme[0] + address
    state.pos += len(address)
    return True
