"""Vega's own drawing, laid out for a phone or for the terminal's pixels."""

import io
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.charts.gallery import FRUIT, GALLERY
from tests.charts.reading import DARK
from tui.render.charts.drawing import PixelScreen

LONG_TITLE = "The harvest of every kind of fruit in the northern orchard, by weight"


async def test_a_phone_gets_full_size_text_a_wrapped_title_and_the_values(charts):
    spec = GALLERY["bars"] | {"title": LONG_TITLE, "width": 900}
    svg = ElementTree.fromstring(await charts.phone_svg(spec))
    assert float(svg.get("width")) <= 360
    texts = list(svg.findall(".//{*}text"))
    assert min(float(text.get("font-size").removesuffix("px")) for text in texts) >= 12
    title = [line.text for line in svg.findall(".//{*}tspan")]
    assert len(title) > 1
    assert " ".join(title) == LONG_TITLE
    (values,) = (g for g in svg.findall(".//{*}g") if "mark-text role-mark" in g.get("class", ""))
    assert [text.text for text in values] == [str(fruit["amount"]) for fruit in FRUIT]


@pytest.mark.parametrize("name", ["bars_sideways", "forecast", "pie", "facet_grid", "dashboard"])
async def test_pixels_fill_their_room_in_the_themes_colours(charts, name):
    png = await charts.screen_png(GALLERY[name], PixelScreen(700, 380, 19, DARK, "#d9dde4"))
    image = Image.open(io.BytesIO(png))
    colours = [colour for _, colour in sorted(image.getcolors(1 << 20), reverse=True)]
    assert image.size == (700, 380)
    assert "#" + bytes(colours[0]).hex() == DARK
    assert any(min(colour) > 200 for colour in colours)  # the text
    assert (0, 0, 0) not in colours
