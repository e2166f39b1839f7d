import struct
import zlib

import pytest
from PIL import Image

from models.events import Picture
from tests.charts.reading import DARK, encoded, flag
from tui.render.lines import line_width, plain
from tui.render.pictures import MAX_BYTES, picture_lines


def svg(body, size='viewBox="0 0 40 20"'):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return Picture(f"<svg {spaces} {size}>{body}</svg>".encode(), "image/svg+xml")


def channels(colour):
    return pytest.approx(list(bytes.fromhex(colour[1:])), abs=12)


FLAG = '<rect width="40" height="10" fill="red"/><rect y="10" width="40" height="10" fill="blue"/>'


@pytest.mark.parametrize(
    "picture",
    [
        *(Picture(encoded(flag(), kind), f"image/{kind}") for kind in ("png", "jpeg", "webp")),
        Picture(encoded(flag(), "jpeg"), "image/png"),
        svg(FLAG),
        svg(FLAG, 'viewBox="0 0 40 20" width="4000000" height="2000000"'),
    ],
    ids=["png", "jpeg", "webp", "mislabelled", "svg", "vast svg"],
)
async def test_a_picture_keeps_its_colours_and_shape(charts, picture):
    lines = await picture_lines(picture, 20, None, DARK, charts)
    assert [line_width(line) for line in lines] == [20] * 5
    assert channels(lines[0][0][1].background) == [255, 0, 0]
    assert channels(lines[-1][0][1].colour) == [0, 0, 255]


async def test_a_small_picture_is_enlarged_only_to_fill_a_height(charts):
    picture = Picture(encoded(flag((8, 8))), "image/png")
    assert len(await picture_lines(picture, 80, None, DARK, charts)) == 4
    assert len(await picture_lines(picture, 80, 20, DARK, charts)) == 20


async def test_a_photo_is_turned_upright(charts):
    exif = Image.Exif()
    exif[0x0112] = 6
    picture = Picture(encoded(flag(), "jpeg", exif=exif), "image/jpeg")
    assert line_width((await picture_lines(picture, 80, 20, DARK, charts))[0]) == 20


async def test_what_is_transparent_takes_the_theme(charts):
    picture = Picture(encoded(Image.new("RGBA", (4, 4))), "image/png")
    lines = await picture_lines(picture, 80, None, DARK, charts)
    assert {ink[:2] for line in lines for _, ink in line} == {(DARK, DARK)}


def claiming(width, height):
    data = encoded(flag())
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    ("data", "kind", "reason"),
    [
        (claiming(8000, 8000), "png", "more than 50 million pixels"),
        (claiming(90_000, 90_000), "png", "more than 50 million pixels"),
        (bytes(MAX_BYTES + 1), "png", "larger than 32 MB"),
        (encoded(flag())[:60], "png", "truncated"),
        (encoded(flag(), "tiff"), "tiff\x1b[2J", "not a PNG, JPEG, WebP or SVG"),
        (b"<svg", "svg+xml", "malformed"),
    ],
    ids=["large", "vast", "heavy", "cut", "other", "broken svg"],
)
async def test_a_picture_that_cannot_be_shown_says_why(charts, data, kind, reason):
    (line,) = await picture_lines(Picture(data, f"image/{kind}"), 200, None, DARK, charts)
    assert plain(line).startswith("Picture not shown")
    assert reason in plain(line)
    assert "\x1b" not in plain(line)


async def test_an_svg_reads_no_file_and_no_address(charts, server, tmp_path):
    flag().save(tmp_path / "flag.png")
    body = "".join(
        f'<image {name}="{place}" width="40" height="20"/>'
        for place in (tmp_path / "flag.png", f"{server.url}/flag.png")
        for name in ("href", "xlink:href")
    )
    lines = await picture_lines(svg(body), 20, None, DARK, charts)
    assert {ink.colour for line in lines for _, ink in line} == {"#ffffff"}
    assert not server.requests


async def test_without_colour_a_picture_is_described(charts):
    lines = await picture_lines(Picture(bytes(12_000), "image/png"), 80, None, None, charts)
    assert list(map(plain, lines)) == ["Picture (image/png, 12 kB), not drawn without colour"]


async def test_black_ink_on_a_clear_ground_gets_white_paper_in_a_dark_theme(charts):
    drawing = Image.new("RGBA", (4, 4))
    drawing.putpixel((0, 0), (0, 0, 0, 255))
    lines = await picture_lines(Picture(encoded(drawing), "image/png"), 80, None, DARK, charts)
    assert {colour for line in lines for _, ink in line for colour in ink[:2]} == {
        "#000000",
        "#ffffff",
    }
