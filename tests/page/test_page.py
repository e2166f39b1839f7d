import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from models import events as ev
from models.entries import Reply
from tests.page.conversation import PRIVATE, SHOWN, SPEC, everything, hostile, turn, wav
from tests.support.command import run
from tests.support.server import Server
from tui.export.page import to_page
from tui.render.charts import ChartRenderer

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def charts():
    charts = ChartRenderer()
    yield charts
    charts.close()


def browse(folder, html):
    """The document, once Chromium has loaded it."""
    (page := folder / "page.html").write_text(html, encoding="utf-8")
    options = [f"--user-data-dir={folder / 'profile'}", "--allow-file-access-from-files"]
    command = [CHROMIUM, *FLAGS, *options, "--dump-dom", page.as_uri()]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(html)
    return found


async def answer(text, charts):
    page = await to_page("", [turn(Reply(pieces=[text]))], charts, wav, traces=False)
    return re.search("<h2>Agent</h2>(.*)</section>", page, re.DOTALL)[1]


@pytest.mark.parametrize("traces", [False, True])
async def test_every_kind_of_entry_appears_and_traces_only_when_asked(charts, traces):
    page = await to_page("Plants", everything(), charts, wav, traces)
    assert [words for words in SHOWN if words not in page] == []
    assert [words in page for words in PRIVATE] == [traces] * len(PRIVATE)
    sources = [
        attributes["src"].split(";")[0] for _, attributes in elements(page) if "src" in attributes
    ]
    assert sources == ["data:image/svg+xml", "data:audio/wav", "data:image/png"]
    assert "<details><summary>SQL</summary><pre>" in page


async def test_lists_and_quotes_nest(charts):
    assert await answer("3. a\n   - **b**\n   - c\n4. > d\n\n<b>e</b> <x>", charts) == (
        '<ol><li value="3"><p>a</p><ul><li><p><strong>b</strong></p></li>'
        "<li><p>c</p></li></ul></li>"
        '<li value="4"><blockquote><p>d</p></blockquote></li></ol>'
        "<p><strong>e</strong> &lt;x&gt;</p>"
    )


async def test_long_blocks_are_whole_again(charts):
    words = "A sentence. " * 900 + "End"
    assert await answer(words, charts) == f"<p>{words}</p>"
    table = await answer("|a|\n|-|\n" + "|1|\n" * 900, charts)
    assert (table.count("<table>"), table.count("<td>1</td>")) == (1, 900)


async def test_a_fenced_spec_is_a_chart(charts):
    assert "data:image/svg+xml" in await answer(f"```json\n{json.dumps(SPEC)}\n```", charts)


async def test_what_cannot_be_drawn_says_why(charts):
    entries = ev.Chart({**SPEC, "mark": "no such mark"}), ev.Picture(b"<p>", "text/html")
    page = await to_page("", [turn(*entries)], charts, wav, traces=False)
    assert "Chart not drawn" in page and ">Fern</td>" in page
    assert "Picture not shown (text/html" in page


@needs_chromium
async def test_hostile_content_loads_and_runs_nothing_even_without_the_policy(charts, tmp_path):
    with Server() as server:
        attack = hostile(server.url)
        svg = (
            '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">'
            f'<image href="{server.url}/svg" width="9" height="9"/>'
            f'<script>fetch("{server.url}/script")</script></svg>'
        )
        turns = [
            *everything(attack, f'{server.url}/"onfocus="1'),
            *everything(url="javascript:1"),
            turn(
                ev.Picture(svg.encode(), "image/svg+xml"),
                ev.Picture(b"", f'image/png"><img src="{server.url}/type'),
                ev.Chart({**SPEC, "data": {"url": f"{server.url}/data"}}),
            ),
        ]
        page = await to_page(attack, turns, charts, wav, traces=True)
        unguarded, policies = re.subn('<meta http-equiv="Content-Security-Policy".*', "", page)
        document = browse(tmp_path, unguarded)
    assert policies == 1 and server.requests == []
    assert "<title>ran" not in document and "&lt;script&gt;" in document
    for name, attributes in elements(document.partition("</head>")[2]):
        assert name not in ("script", "iframe", "link", "meta", "style", "svg")
        allowed = {"class", "href", "rel", "src", "alt", "title", "controls", "media", "srcset"}
        assert set(attributes) <= allowed
        assert re.fullmatch(r"data:\S*", attributes.get("srcset", "data:"))
        assert attributes.get("src", "data:").startswith("data:")
        assert attributes.get("href", "http").startswith("http")


@needs_chromium
async def test_a_phone_shows_a_wide_chart_without_shrinking_it(charts, tmp_path):
    page = await to_page("", [turn(ev.Chart({**SPEC, "width": 600}))], charts, wav, traces=False)
    (tmp_path / "inner.html").write_text(page, encoding="utf-8")
    document = browse(
        tmp_path,
        """<iframe src="inner.html" width="375"></iframe><script>onload = () => {
            const [image] = frames[0].document.images;
            document.title = image.clientWidth / image.naturalWidth;
        }</script>""",
    )
    assert float(re.search("<title>(.*)</title>", document)[1]) > 0.85


@needs_chromium
async def test_the_policy_lets_in_the_pages_own_media_and_nothing_else(charts, tmp_path):
    page = await to_page("Plants", everything(), charts, wav, traces=False)
    with Server() as server:
        intruder = f"<img src={server.url}/in><script>document.title='ran'</script></main>"
        (tmp_path / "inner.html").write_text(page.replace("</main>", intruder), encoding="utf-8")
        document = browse(
            tmp_path,
            """<iframe src="inner.html"></iframe><script>onload = () => {
                const page = frames[0].document;
                document.title = JSON.stringify([
                    page.title,
                    [...page.images].map(image => image.naturalWidth > 0),
                    page.querySelector("audio").duration,
                    frames[0].getComputedStyle(page.body).maxWidth,
                ]);
            }</script>""",
        )
    seen = json.loads(re.search("<title>(.*)</title>", document)[1])
    assert seen == ["Plants", [True, True, False], 2, "832px"]
    assert server.requests == []


def test_the_page_names_an_agent_that_has_a_title():
    run("ask", "demo:support", "Hello")
    assert "with Garden support</h1>" in run("export", "last", "--format", "html").stdout
