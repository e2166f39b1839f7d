"""Numbers on a time axis, and marks of one point in a saved file."""

import io
import re

import pytest
from PIL import Image

from tests.charts.reading import text_of

SECONDS = [1704067200, 1706745600, 1709251200, 1711929600]  # January to April 2024


def line(times, field="month", **more):
    rows = [{field: time, "sales": n * n} for n, time in enumerate(times)]
    x, y = {"field": field, "type": "temporal"}, {"field": "sales", "type": "quantitative"}
    return {"data": {"values": rows}, "mark": "line", "encoding": {"x": x, "y": y}} | more


@pytest.mark.parametrize(
    "times",
    [
        SECONDS,
        [f"{n:.7E}" for n in SECONDS],
        [n * 10**3 for n in SECONDS],
        [n * 10**6 for n in SECONDS],
        [202401, 202402, 202403, 202404],
        [20240101, 20240201, 20240301, 20240401.0],
    ],
)
async def test_numbers_draw_as_the_dates_that_they_stand_for(charts, times):
    dates = [f"2024-0{month}-01" for month in (1, 2, 3, 4)]
    assert await text_of(charts, line(times)) == await text_of(charts, line(dates))


async def test_layers_dotted_names_and_filters_on_the_numbers_still_work(charts):
    spec = line([2019, 2020, 2021, 2022, 2023, None], "o.year")
    spec["layer"] = [{"mark": spec.pop("mark")}, {"mark": "point"}]
    spec["transform"] = [{"filter": "datum['o.year'] >= 2021"}]
    drawn = "\n".join(await text_of(charts, spec))
    assert set(re.findall(r"\b\d{4}\b", drawn)) == {"2021", "2022", "2023"}


@pytest.mark.parametrize("mark", ["area", "line"])
async def test_a_saved_chart_keeps_a_mark_of_one_point(charts, mark):
    spec = line(["2021", "2022", "2023"])
    spec["data"]["values"][1] |= {"low": 2, "high": 3}
    bounds = {"y": {"field": "low", "type": "quantitative"}}
    bounds |= {"y2": {"field": "high"}} if mark == "area" else {}
    lone = {"mark": {"type": mark, "color": "#ff0000"}, "encoding": bounds}
    spec["layer"] = [lone, {"mark": spec.pop("mark")}]
    image = Image.open(io.BytesIO(await charts.png(spec))).convert("RGB")
    red = sum(n for n, colour in image.getcolors(1 << 20) if colour == (255, 0, 0))
    assert red > (1000 if mark == "area" else 100)
