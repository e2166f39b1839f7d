"""The only ways in which remote text gets into the page."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from html import escape

from tui.render.code import highlight
from tui.render.lines import clean, web_url


def text(remote: str) -> str:
    """Fit for an element's content, and for an attribute in double quotes."""
    return escape(clean(remote))


def tag(name: str, content: str, classes: str = "") -> str:
    """The content is HTML already."""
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
    """A table of HTML cells, with the class of each column."""
    head = tag("thead", _row_template("th", classes).format(*header))
    return tag("div", tag("table", head + grid_body(rows, classes)), "grid")


def grid_body(rows: Iterable[Sequence[str]], classes: list[str]) -> str:
    template = _row_template("td", classes)
    return tag("tbody", "\n".join(template.format(*cells) for cells in rows))


def _row_template(name: str, classes: list[str]) -> str:
    return tag("tr", "".join(tag(name, "{}", kind) for kind in classes))
