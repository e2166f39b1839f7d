"""markdown-it's inline parser, with this package's rules for emphasis, formulas and addresses."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from tui.render.markdown.emphasis import PATH_TAIL
from tui.render.markdown.latex import FORMULA, readable

_SCHEME = re.compile(r"(?<![a-z0-9])https?$", re.IGNORECASE)
_AFTER_SCHEME = re.compile(
    r"""://(?:[^\s<>()\[\]`"\\\u2018-\u201f\u3000-\u303f\uff00-\uff65]|\([^\s<>()]*\))+"""
)
_ADDRESS = re.compile(r"[A-Za-z]{2,}:|[/#]|[\w./-]*[^\W\d][./]\w")
_PATH_TAIL = re.compile(PATH_TAIL)


class Parser(MarkdownIt):
    """Parses with `env["marks"]`, the emphasis of the text by where each mark starts.

    Destinations stay as they were written: `web_url` decides later which may be opened.
    """

    def __init__(self) -> None:
        super().__init__("commonmark", {"maxNesting": 30})
        self.disable("emphasis")
        self.inline.ruler.before("escape", "mark", _mark)
        self.inline.ruler.before("escape", "path", _path)
        self.inline.ruler.before("escape", "formula", _formula)
        self.inline.ruler.before("escape", "bare_url", _bare_url)

    def validateLink(self, url: str) -> bool:
        """Refuse what is no address, so that `prices[0](x)` and `[Smith](2020)` stay text."""
        return bool(_ADDRESS.match(url))

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _mark(state: StateInline, silent: bool) -> bool:
    if silent or not (mark := state.env["marks"].get(state.pos)):
        return False
    if state.src is not state.env["text"] or mark.end > state.posMax:
        return False  # an image's description is parsed as a text of its own
    token = state.push("mark", "", 0)
    token.content, token.meta = state.src[mark.start : mark.end], {"mark": mark}
    state.pos = mark.end
    return True


def _path(state: StateInline, silent: bool) -> bool:
    if not (path := _PATH_TAIL.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += path[0]
    state.pos = path.end()
    return True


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
