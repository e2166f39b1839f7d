"""Reads a drawn chart as a person would."""

import io

from PIL import Image

from tui.render.lines import plain

DARK, LIGHT = "#14171c", "#fbfaf7"
ACROSS = {"█": 1, "▇": 1, **{glyph: n / 8 for n, glyph in enumerate("▏▎▍▌▋▊▉", 1)}}
UPWARDS = {glyph: n / 8 for n, glyph in enumerate("▁▂▃▄▅▆▇█", 1)}


async def text_of(charts, spec, width=80, height=None, background=None):
    return [plain(line) for line in await charts.draw(spec, width, height, background)]


def row_with(rows, words):
    (index,) = (index for index, row in enumerate(rows) if words in row)
    return index


def middle_of(rows, words):
    return rows[row_with(rows, words)].index(words) + len(words) // 2


def column(rows, index):
    return "".join(row[index : index + 1] or " " for row in rows)


def length(glyphs, sizes):
    return sum(sizes.get(glyph, 0) for glyph in glyphs)


def is_braille(glyph):
    return "\u2800" < glyph <= "\u28ff"


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def flag(size=(40, 20)):
    """Red above and blue below."""
    image = Image.new("RGB", size, "#ff0000")
    image.paste("#0000ff", (0, size[1] // 2, *size))
    return image
