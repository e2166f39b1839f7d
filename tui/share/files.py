"""The files that a browser loads: the page with its styles, and the scripts."""

import gzip
from functools import cache
from importlib.resources import files
from string import Template
from typing import Literal, NamedTuple

from tui.export.page.style import page_style, style_policy
from tui.export.page.tags import text
from tui.share.limits import COMMENT_CHARACTERS, MESSAGE_CHARACTERS

_STATIC = files(__package__) / "static"
_USUAL_COLOUR = "#2a5fb0"
_POLICY = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_PAGE_POLICY = f"{_POLICY}; script-src 'self'; connect-src 'self'; img-src data:"
_EVEN_LUMINANCE = 0.179  # black and white text have the same contrast on such a colour


class File(NamedTuple):
    media_type: str
    plain: bytes
    gzipped: bytes
    policy: str


def text_file(media_type: str, content: str, policy: str = _POLICY) -> File:
    data = content.encode()
    return File(f"{media_type}; charset=utf-8", data, gzip.compress(data), policy)


@cache
def scripts() -> dict[str, File]:
    found = (one for one in _STATIC.iterdir() if one.name.endswith(".js"))
    return {one.name: text_file("text/javascript", one.read_text("utf-8")) for one in found}


@cache
def page(kind: Literal["watch", "try"], title: str, colour: str) -> File:
    """Return a link's page. Its styles are inside it, so that one request is enough to type."""
    colour = colour or _USUAL_COLOUR
    brand = f":root {{ --brand: {colour}; --on-brand: {_text_on(colour)}; }}"
    style = page_style() + (_STATIC / "live.css").read_text("utf-8") + brand
    html = Template((_STATIC / "page.html").read_text("utf-8")).substitute(
        kind=kind,
        title=text(title),
        style=style,
        message_limit=MESSAGE_CHARACTERS,
        comment_limit=COMMENT_CHARACTERS,
    )
    return text_file("text/html", html, f"{_PAGE_POLICY}; {style_policy(style)}")


def _text_on(colour: str) -> str:
    """Return black or white, whichever is easier to read on a `#rrggbb` colour."""
    red, green, blue = (((part / 255 + 0.055) / 1.055) ** 2.4 for part in bytes.fromhex(colour[1:]))
    return "#000" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > _EVEN_LUMINANCE else "#fff"
