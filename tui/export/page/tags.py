"""Builds HTML elements. Remote text gets into a page only through these functions."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from tui.render.code import highlight
from tui.render.lines import clean, web_url


def text(remote: str) -> str:
    """Escape text for an element's content, or for an attribute in double quotes."""
    return escape(clean(remote))


def tag(name: str, content: str, classes: str = "") -> str:
    """Return an element around content that is HTML already."""
    opening = f'{name} class="{classes}"' if classes else name
    return f"<{opening}>{content}</{name}>"


def anchor(content: str, url: str) -> str:
    if not web_url(url):
        return content
    return f'<a href="{text(url)}" rel="noopener noreferrer">{content}</a>'


def data_uri(mime_type: str, data: bytes) -> str:
    return f"data:{mime_type};base64,{b64encode(data).decode()}"


def listing(code: str, language: str) -> str:
    return tag("pre", highlighted(clean(code).strip("\n"), language))


def highlighted(code: str, language: str) -> str:
    lines = (
        "".join(
            tag("span", text(s), style.colour) if style.colour else text(s) for s, style in line
        )
        for line in highlight(code, language)
    )
    return tag("code", "\n".join(lines))


def grid(header: list[str], rows: Iterable[Sequence[str]], classes: list[str]) -> str:
    """Return a table of HTML cells. `classes` has the class of each column."""
    head = tag("thead", _row_template("th", classes).format(*header))
    return tag("div", tag("table", head + grid_body(rows, classes)), "grid")


def grid_body(rows: Iterable[Sequence[str]], classes: list[str]) -> str:
    template = _row_template("td", classes)
    return tag("tbody", "\n".join(template.format(*cells) for cells in rows))


def _row_template(name: str, classes: list[str]) -> str:
    return tag("tr", "".join(tag(name, "{}", kind) for kind in classes))
