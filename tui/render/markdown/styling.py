"""Turns markdown-it's inline tokens, simple HTML among them, into styled passages."""

import html
import re

from markdown_it.token import Token

from tui.render.lines import MUTED, Line, TextStyle, one_line, plain, web_url
from tui.render.markdown.emphasis import Mark
from tui.render.markdown.margins import BULLETS
from tui.render.markdown.parser import Parser
from tui.render.markdown.passage import Passage, is_code

_PARSER = Parser()
_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)(\s[^>]*|/)?>", re.IGNORECASE)
_CLOSING_TAG = re.compile(r"</(\w+)\s*>")
_ATTRIBUTE = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
_STYLES = {
    **dict.fromkeys(("b", "strong"), "bold"),
    **dict.fromkeys(("i", "em"), "italic"),
    **dict.fromkeys(("s", "del", "strike"), "strike"),
    "u": "underline",
    "code": "code",
}


def styled(text: str, style: TextStyle, marks: list[Mark]) -> list[Passage]:
    env = {"text": text, "marks": {mark.start: mark for mark in marks if mark.end}}
    writer = _Writer(style, text)
    for mark in marks:
        if not mark.end:  # an earlier piece of the paragraph began it
            writer.emphasise(mark)
    writer.write(_PARSER.inline.parse(text, _PARSER, env, []))
    return writer.finish()


def _code_style(style: TextStyle) -> TextStyle:
    return style._replace(colour=style.colour or "accent", background="surface")


class _Writer:
    def __init__(self, style: TextStyle, source: str) -> None:
        self._closed_tags = {name.lower() for name in _CLOSING_TAG.findall(source)}
        self._base = self._current = style
        self._passages: list[Passage] = []
        self._marker = ""
        self._spans: Line = []
        self._gap = False
        self._styles = dict.fromkeys(_STYLES.values(), 0)
        self._destination: str | None = None
        self._label = self._title = ""
        self._lists: list[int | None] = []  # the next number of each open one

    def write(self, tokens: list[Token]) -> None:
        for token in tokens:
            match token.type:
                case "text" | "text_special":
                    self._text(token.content, self._current)
                case "code_inline":
                    self._text(token.content, _code_style(self._current))
                case "softbreak" | "hardbreak":
                    self._end_line()
                case "link_open":
                    self._open_link(str(token.attrs["href"]), str(token.attrs.get("title", "")))
                case "link_close":
                    self._close_link()
                case "bare_url" if self._destination is not None:
                    self._text(token.content, self._current)
                case "bare_url":
                    self._link(token.content, token.content)
                case "image":
                    self._image(token.content, str(token.attrs["src"]))
                case "html_inline":
                    if not self._html(token.content):
                        self._text(token.content, self._current)
                case "mark" if not self.emphasise(token.meta["mark"]):
                    self._text(token.content, self._current)

    def emphasise(self, mark: Mark) -> bool:
        return all(self._change(style, mark.change) for style in mark.styles)

    def finish(self) -> list[Passage]:
        self._close_link()
        self._end_line()
        return self._passages

    def _text(self, text: str, style: TextStyle) -> None:
        text = one_line(text)  # an entity can name any character
        if not self._spans and not is_code(style):
            text = text.lstrip(" ")
        self._label += text
        if self._spans and self._spans[-1][1] == style:
            text = self._spans.pop()[0] + text
        if text:
            self._spans.append((text, style))

    def _end_line(self) -> None:
        if not self._spans:
            return
        if self._gap and self._passages:
            self._passages.append(Passage("", []))
        self._passages.append(Passage(self._marker, self._spans))
        self._marker, self._spans, self._gap = " " * len(self._marker), [], False

    def _change(self, style: str, change: int) -> bool:
        """Turn a style on or off. Return False if it is to go off and was not on."""
        if self._styles[style] + change < 0:
            return False
        self._styles[style] += change
        self._update_style()
        return True

    def _update_style(self) -> None:
        base, on, link = self._base, self._styles, web_url(self._destination or "")
        style = TextStyle(
            "primary" if link else base.colour,
            bold=base.bold or on["bold"] > 0,
            italic=on["italic"] > 0,
            underline=base.underline or on["underline"] > 0 or bool(link),
            strike=on["strike"] > 0,
            link=link,
        )
        self._current = _code_style(style) if on["code"] else style

    def _open_link(self, destination: str, title: str = "") -> None:
        self._close_link()
        self._destination, self._label, self._title = one_line(destination), "", title
        self._update_style()

    def _close_link(self) -> None:
        if (destination := self._destination) is None:
            return
        if self._label.isdigit():
            self._bracket_label()
        if not self._label:
            self._text(destination, self._current)
        elif destination and destination not in (self._label, f"mailto:{self._label}"):
            self._text(f" ({destination})", MUTED._replace(link=self._current.link))
        if self._title:
            self._text(f' "{self._title}"', MUTED)
        self._destination = None
        self._update_style()

    def _bracket_label(self) -> None:
        """Put a numbered link such as the one in `$5[1](url)` apart from the figure before it."""
        line = plain(self._spans)
        if line.removesuffix(self._label)[-1:].strip() and self._spans[-1][0].endswith(self._label):
            text, style = self._spans.pop()
            self._spans.append((f"{text.removesuffix(self._label)}[{self._label}]", style))

    def _link(self, label: str, destination: str) -> None:
        self._open_link(destination)
        self._text(label, self._current)
        self._close_link()

    def _image(self, alt: str, source: str) -> None:
        outer = self._destination
        self._destination = None
        self._link(f"Image: {alt}" if alt else "Image", source)
        self._destination = outer
        self._update_style()

    def _html(self, source: str) -> bool:
        """Act on a simple tag, and return whether it was one. Any other is shown as text."""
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
                # A tag that nothing closes is a placeholder, as in "reply with <code>".
                is_pair = name in self._closed_tags
                return is_pair and self._change(_STYLES[name], -1 if closing else 1)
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
                self._list(name, closing, attributes.get("start") or attributes.get("value", ""))
            case _:
                return False
        return True

    def _list(self, name: str, closing: bool, stated: str) -> None:
        given = int(stated) if re.fullmatch("[0-9]{1,9}", stated) else None
        self._end_line()
        if name != "li":
            if closing:
                del self._lists[-1:]
            self._gap = not self._lists
            if not closing:
                self._lists.append(None if name == "ul" else 1 if given is None else given)
        self._marker = ""
        if name == "li" and not closing:
            outer, number = self._lists[:-1], self._lists[-1] if self._lists else None
            indent = "".join("  " if count is None else "   " for count in outer[:8])
            if number is None:
                self._marker = indent + BULLETS[len(outer) % 2]
            else:
                number = number if given is None else given
                self._marker, self._lists[-1] = f"{indent}{number}. ", number + 1
