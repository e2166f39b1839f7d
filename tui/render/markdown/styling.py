"""Turns markdown-it's inline tokens, simple HTML among them, into styled passages."""

import html
import re

from markdown_it.token import Token

from tui.render.lines import MUTED, Line, TextStyle, one_line, web_url
from tui.render.markdown.inline import Passage, is_code
from tui.render.markdown.margins import BULLETS
from tui.render.markdown.parser import Parser

_PARSER = Parser()
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)(\s[^>]*|/)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_STYLES = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("s", "del", "strike"), "strike"),
    "u": "underline",
    "code": "code",
}


def styled(text: str, text_style: TextStyle) -> list[Passage]:
    writer = _Writer(text_style)
    writer.write(_PARSER.inline.parse(text, _PARSER, {}, []))
    return writer.finish()


def _code_ink(text_style: TextStyle) -> TextStyle:
    return text_style._replace(colour=text_style.colour or "accent", background="surface")


class _Writer:
    def __init__(self, text_style: TextStyle) -> None:
        self._base = self._ink = text_style
        self._passages: list[Passage] = []
        self._marker = ""
        self._spans: Line = []
        self._gap = False
        self._styles = dict.fromkeys(_STYLES.values(), 0)
        self._destination: str | None = None
        self._label = ""
        self._lists: list[int | None] = []  # the next number of each open one

    def write(self, tokens: list[Token]) -> None:
        for token in tokens:
            match token.type:
                case "text" | "text_special":
                    self._text(token.content, self._ink)
                case "code_inline":
                    self._text(token.content, _code_ink(self._ink))
                case "softbreak" | "hardbreak":
                    self._end_line()
                case "link_open":
                    self._open_link(str(token.attrs["href"]))
                case "link_close":
                    self._close_link()
                case "bare_url" if self._destination is not None:
                    self._text(token.content, self._ink)
                case "bare_url":
                    self._link(token.content, token.content)
                case "image":
                    self._image(token.content, str(token.attrs["src"]))
                case "html_inline":
                    if not self._html(token.content):
                        self._text(token.content, self._ink)
                case _:
                    self._style(token.tag, token.nesting)

    def finish(self) -> list[Passage]:
        self._close_link()
        self._end_line()
        return self._passages

    def _text(self, text: str, text_style: TextStyle) -> None:
        text = one_line(text)  # an entity can name any character
        if not self._spans and not is_code(text_style):
            text = text.lstrip(" ")
        self._label += text
        if self._spans and self._spans[-1][1] == text_style:
            text = self._spans.pop()[0] + text
        if text:
            self._spans.append((text, text_style))

    def _end_line(self) -> None:
        if not self._spans:
            return
        if self._gap and self._passages:
            self._passages.append(Passage("", []))
        self._passages.append(Passage(self._marker, self._spans))
        self._marker, self._spans, self._gap = " " * len(self._marker), [], False

    def _style(self, tag: str, change: int) -> bool:
        if self._styles[style := _STYLES[tag]] + change < 0:
            return False
        self._styles[style] += change
        self._mix_ink()
        return True

    def _mix_ink(self) -> None:
        base, on, link = self._base, self._styles, web_url(self._destination or "")
        text_style = TextStyle(
            "primary" if link else base.colour,
            bold=base.bold or on["bold"] > 0,
            italic=on["italic"] > 0,
            underline=base.underline or on["underline"] > 0 or bool(link),
            strike=on["strike"] > 0,
            link=link,
        )
        self._ink = _code_ink(text_style) if on["code"] else text_style

    def _open_link(self, destination: str) -> None:
        self._close_link()
        self._destination, self._label = one_line(destination), ""
        self._mix_ink()

    def _close_link(self) -> None:
        if (destination := self._destination) is None:
            return
        if not self._label:
            self._text(destination, self._ink)
        elif destination and destination not in (self._label, f"mailto:{self._label}"):
            self._text(f" ({destination})", MUTED._replace(link=self._ink.link))
        self._destination = None
        self._mix_ink()

    def _link(self, label: str, destination: str) -> None:
        self._open_link(destination)
        self._text(label, self._ink)
        self._close_link()

    def _image(self, alt: str, source: str) -> None:
        outer = self._destination
        self._destination = None
        self._link(f"Image: {alt}" if alt else "Image", source)
        self._destination = outer
        self._mix_ink()

    def _html(self, source: str) -> bool:
        """Act on a simple tag. Any other is left to be shown."""
        if not (tag := _TAG.fullmatch(source)):
            return False
        closing, name = bool(tag[1]), tag[2].lower()
        attributes = {
            key.lower(): html.unescape("".join(value))
            for key, *value in _ATTRIBUTE.findall(tag[3] or "")
        }
        if not attributes and (tag[3] or "").strip(" /\n"):
            return False  # prose, as in "if a <b and c> d"
        match name, closing:
            case _ if name in _STYLES:
                return self._style(name, -1 if closing else 1)
            case "br", _:
                self._gap = self._gap or not self._spans
                self._end_line()
            case "p", _:
                self._end_line()
                self._gap = not self._lists
            case "a", False if "href" in attributes:
                self._open_link(attributes["href"])
            case "a", True if self._destination is not None:
                self._close_link()
            case "img", False if "src" in attributes:
                self._image(attributes.get("alt", ""), attributes["src"])
            case "ul" | "ol" | "li", _:
                self._list(name, closing)
            case _:
                return False
        return True

    def _list(self, name: str, closing: bool) -> None:
        self._end_line()
        if name != "li":
            if closing:
                del self._lists[-1:]
            self._gap = not self._lists
            if not closing:
                self._lists.append(1 if name == "ol" else None)
        self._marker = ""
        if name == "li" and not closing:
            outer, number = self._lists[:-1], self._lists[-1] if self._lists else None
            indent = "".join("   " if numbered else "  " for numbered in outer[:8])
            self._marker = indent + (f"{number}. " if number else BULLETS[len(outer) % 2])
            if number:
                self._lists[-1] = number + 1
