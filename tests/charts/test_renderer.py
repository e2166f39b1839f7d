"""A spec can cost one chart, and nothing else."""

import asyncio
import io
import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest
from PIL import Image

from models.errors import CallboardError
from tests.charts.gallery import FRUIT, GALLERY, amounts, chart, over
from tests.charts.reading import DARK, flag, row_with, text_of
from tests.support.waiting import until
from tui.render.charts import ChartRenderer
from tui.render.charts.specs import chart_table

BARS = GALLERY["bars"]
ENDLESS = {**BARS, "transform": [{"filter": f"test(regexp('(a+)+$'), '{'a' * 60}!')"}]}


async def test_a_broken_spec_gives_the_reason_and_the_rows(charts):
    spec = over(amounts({f"row {n}": n for n in range(40)}), mark="teapot")
    piped = await text_of(charts, spec, 200)
    assert piped[0].startswith("Chart not drawn: it is not valid Vega-Lite: ")
    assert "http" not in "".join(piped)
    assert row_with(piped, "row 39")
    assert "row 39" not in "".join(await text_of(charts, spec, background=DARK))


@pytest.mark.parametrize(
    "spec",
    [{}, {"layer": 7, "data": 7, "title": [7]}, {**BARS, "data": {"values": []}}],
    ids=["empty", "nonsense", "no rows"],
)
async def test_nonsense_never_raises(charts, spec):
    assert (await text_of(charts, spec))[0].startswith("Chart not drawn: ")
    assert chart_table(spec) is None


async def test_a_spec_nested_past_reason_is_refused(charts):
    spec = BARS
    for _ in range(5000):
        spec = {"layer": [spec]}
    rows = await text_of(charts, spec)
    assert rows[0].startswith("Chart not drawn: ")
    assert row_with(rows, "Quinces")


def test_rows_are_found_wherever_they_are_inline():
    named = {"datasets": {"d": FRUIT}, "hconcat": [{"layer": [{"data": {"name": "d"}}]}]}
    text = {"data": {"values": "a,b\r\n1,2\r\n\r\n", "format": {"type": "csv"}}}
    assert chart_table(named).rows == FRUIT
    assert chart_table(text).rows == [{"a": "1", "b": "2"}]
    assert chart_table(over([3, 4])).rows == [{"data": 3}, {"data": 4}]
    assert chart_table(BARS).name == "Harvest"


async def test_data_is_never_fetched(charts, server):
    remote = {"url": f"{server.url}/rows.json"}
    lookup = {"lookup": "name", "from": {"data": remote, "key": "name", "fields": ["more"]}}
    for spec in {**BARS, "data": remote}, {**BARS, "transform": [lookup]}:
        assert "its data is at a URL" in (await text_of(charts, spec))[0]
        with pytest.raises(CallboardError, match="at a URL"):
            await charts.png(spec)
    assert not server.requests


async def test_images_links_and_paints_lead_nowhere(charts, server, tmp_path):
    flag().save(tmp_path / "flag.png")
    data = [{"n": n, "at": at} for n, at in enumerate([server.url, str(tmp_path / "flag.png")])]
    spec = {
        "layer": [
            chart(data, {"type": "image", "width": 40, "height": 20}, x="n:Q", url="at:N"),
            chart(data, {"type": "point", "fill": f"url({server.url})"}, x="n:Q", href="at:N"),
        ]
    }
    assert "●" in "".join(await text_of(charts, spec))
    svg = await charts.svg(spec)
    assert not any(reference in svg for reference in (b"href", b"<image", b"url(http"))
    picture = Image.open(io.BytesIO(await charts.png(spec))).convert("RGB")
    assert (255, 0, 0) not in {colour for _, colour in picture.getcolors(1 << 20)}
    assert not server.requests


async def test_exports_hold_the_chart(charts):
    assert (await charts.svg(BARS)).startswith(b"<svg")
    assert b">Quinces<" in await charts.svg(BARS)
    picture = Image.open(io.BytesIO(await charts.png({**BARS, "height": 2500})))
    assert picture.height == 4096


@pytest.mark.parametrize("name", GALLERY)
async def test_every_kind_of_chart_is_exported(charts, name):
    assert (await charts.svg(GALLERY[name])).startswith(b"<svg")


@pytest.mark.parametrize(
    "spec",
    [
        {**BARS, "data": {"values": []}},
        {**BARS, "transform": [{"filter": "datum.no.such > 1"}]},
        {**BARS, "mark": "line", "transform": [{"filter": "false"}]},
        {
            "data": {"values": [{"kind": "constructor", "n": 3}]},
            "mark": "bar",
            "encoding": {"x": {"field": "kind"}, "y": {"field": "n", "type": "quantitative"}},
        },
    ],
    ids=["no rows", "a transform that throws", "no row passes", "a name that derails Vega"],
)
async def test_a_chart_that_the_screen_refuses_is_not_exported_blank(charts, spec):
    assert (await text_of(charts, spec))[0] == "Chart not drawn: it has no values to show."
    for export in (charts.svg, charts.png):
        with pytest.raises(CallboardError, match="no values"):
            await export(spec)


async def test_a_cancelled_draw_does_not_shift_the_answers(charts):
    drawing = [asyncio.ensure_future(text_of(charts, GALLERY["regression"])) for _ in range(3)]
    await asyncio.sleep(0.01)
    for task in drawing:
        task.cancel()
    assert (await text_of(charts, BARS))[0] == "Harvest"


async def test_a_hang_costs_one_chart_and_the_loop_runs_on(monkeypatch):
    monkeypatch.setenv("TZ", "America/Los_Angeles")
    with closing(ChartRenderer(time_limit=4)) as charts:
        hanging = asyncio.ensure_future(text_of(charts, ENDLESS))
        turns = []
        await until(lambda: turns.append(1) or hanging.done())
        assert len(turns) > 20
        assert hanging.result()[0] == "Chart not drawn: it took over 4 seconds."
        assert row_with(hanging.result(), "Apples")
        dated = await text_of(charts, GALLERY["bars_by_month"])
        assert dated[-2].split()[0] == "Jan"  # and not December, as it still is in Los Angeles


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only V8's own limit applies")
async def test_a_glutton_costs_one_chart():
    glutton = {**BARS, "data": {"sequence": {"start": 0, "stop": 1e9}}}
    with closing(ChartRenderer(memory_limit=800 << 20)) as charts:
        assert "out of memory" in (await text_of(charts, glutton))[0]
        assert (await text_of(charts, BARS))[0] == "Harvest"
    assert "closing" in (await text_of(charts, BARS))[0]


PARENT = f"""
import asyncio, signal, sys
from tui.render.charts import ChartRenderer
signal.signal(signal.SIGINT, lambda *_: None)
async def main():
    studio = ChartRenderer()
    await studio.draw({BARS!r}, 80, None, None)
    print(sorted({{"PIL", "vl_convert", "textual"}} & set(sys.modules)), flush=True)
    await studio.draw({ENDLESS!r}, 80, None, None)
asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a busy child waits for its limit")
async def test_the_child_is_quiet_ignores_ctrl_c_and_dies_with_its_parent(tmp_path):
    (tmp_path / "models.py").write_text("raise SystemExit", encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-P", "-c", PARENT]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as parent:
        try:
            assert parent.stdout.readline() == b"[]\n"
            (child,) = psutil.Process(parent.pid).children()
            os.killpg(parent.pid, signal.SIGINT)
            busy_from = child.cpu_times().user
            await until(lambda: child.cpu_times().user > busy_from + 0.1)
        finally:
            parent.kill()
        assert parent.stdout.read() == b""
    with suppress(psutil.NoSuchProcess):
        await until(lambda: child.status() == psutil.STATUS_ZOMBIE, timeout=10)
