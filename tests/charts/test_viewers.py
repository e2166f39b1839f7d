import os
import re
import select
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from textual.app import App
from textual.widgets import Input

from models.events import Chart, Picture
from tests.charts.gallery import GALLERY
from tests.charts.reading import encoded, flag
from tests.charts.test_pictures import FLAG, svg
from tests.support.waiting import until
from tui.ui.figures.chart_screen import open_chart
from tui.ui.figures.viewers import open_picture

CHART = Chart(GALLERY["bars"], "[b]harvest")
PICTURE = Picture(encoded(flag()), "image/png", "../A flag")


def shown(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def showing(app, words):
    await until(lambda: words in shown(app), explain=lambda: shown(app))


async def save_as(pilot, path):
    await pilot.press("s")
    box = (await until(lambda: pilot.app.screen.query(Input))).first()
    suggested, box.value = box.value, str(path)
    await pilot.press("enter")
    return suggested


async def test_a_chart_fills_the_screen_and_follows_its_size_and_theme(charts):
    async with (app := App()).run_test(size=(80, 24)) as pilot:
        open_chart(app, charts, Chart(GALLERY["heat_map"], "[b]heat"), pixels=True)
        await showing(app, "North")
        assert shown(app).splitlines()[-1].split("  ")[0].strip() == "[b]heat"
        assert "d rows  s save  o open  esc close" in shown(app)
        small = shown(app).count("█")
        await pilot.resize_terminal(140, 40)
        await until(lambda: shown(app).count("█") > 1.5 * small)
        dark = app.screen.lines
        app.theme = "textual-light"
        await until(lambda: app.screen.lines != dark)
        await pilot.press("d")
        await showing(app, "96 rows")
        await pilot.press("escape", "escape")
        await until(lambda: len(app.screen_stack) == 1)


async def test_a_chart_is_saved_as_its_suffix_says(charts, tmp_path):
    async with (app := App()).run_test(notifications=True) as pilot:
        open_chart(app, charts, CHART, pixels=True)
        await showing(app, "Quinces")
        assert await save_as(pilot, tmp_path / "a.gif") == "Harvest.png"
        await showing(app, "must end in")
        for name, start in ("a.SVG", b"<svg"), ("a.png", b"\x89PNG"):
            await save_as(pilot, tmp_path / name)
            await until((tmp_path / name).exists)
            assert (tmp_path / name).read_bytes().startswith(start)
    assert not (tmp_path / "a.gif").exists()


async def test_a_picture_is_shown_and_saved_as_it_came(charts, tmp_path):
    async with (app := App()).run_test() as pilot:
        open_picture(app, charts, PICTURE, pixels=True)
        await showing(app, "▄" * 70)
        assert await save_as(pilot, tmp_path / "a.png") == "A_flag.png"
        await until((tmp_path / "a.png").exists)
    assert (tmp_path / "a.png").read_bytes() == PICTURE.data


async def test_another_program_never_gets_a_remote_svg(charts, monkeypatch):
    opened = []
    monkeypatch.setattr("click.launch", lambda path: opened.append(path) or 0)
    async with (app := App()).run_test() as pilot:
        open_picture(app, charts, svg(FLAG + "<script>alert(1)</script>"), pixels=False)
        await showing(app, "▄")
        await pilot.press("o")
        (path,) = await until(lambda: opened)
    with Image.open(path) as image:
        assert (Path(path).suffix, image.format) == (".png", "PNG")


VIEWER = """
from textual.app import App
from models.events import Chart, Picture
from tui.render.charts import ChartRenderer
from tui.ui.figures.chart_screen import open_chart
from tui.ui.figures.viewers import open_picture
class Viewer(App):
    def on_mount(self):
        OPEN
Viewer().run()
"""
OPEN_PICTURE = f"open_picture(self, ChartRenderer(), Picture({PICTURE.data!r}, 'image/png'), True)"
OPEN_CHART = f"open_chart(self, ChartRenderer(), Chart({CHART.spec!r}), True)"
HAS_SIXEL, SIXEL = b"\x1b[?62;4c", b"\x1bP0;"


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
@pytest.mark.parametrize(
    ("figure", "answer", "drawn"),
    [
        (OPEN_PICTURE, HAS_SIXEL, SIXEL),
        (OPEN_CHART, HAS_SIXEL, SIXEL),
        (OPEN_PICTURE, b"", "▄".encode()),
    ],
    ids=["picture", "chart", "no answer"],
)
async def test_pixels_are_used_only_where_the_terminal_has_them(figure, answer, drawn):
    import termios

    terminal, line = os.openpty()
    termios.tcsetwinsize(line, (12, 40))
    output = bytearray()

    def read():
        while select.select([terminal], [], [], 0)[0]:
            output.extend(chunk := os.read(terminal, 1 << 16))
            if b"\x1b[c" in chunk:
                os.write(terminal, answer)
            if b"\x1b[?2;4;0S" in chunk:
                os.write(terminal, b"\x1b[?2;0;200;200S")
        return drawn in output

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), line)
    with subprocess.Popen(
        [sys.executable, "-P", "-c", VIEWER.replace("OPEN", figure)], **streams
    ) as viewer:
        try:
            await until(read, explain=lambda: output[-2000:])
        finally:
            viewer.kill()
            os.close(terminal)
            os.close(line)
    widths = [int(width) for width in re.findall(rb'\x1bP0;[\d;]*q"1;1;(\d+);', output)]
    assert bool(widths) == bool(answer)
    assert all(width <= 200 for width in widths)
