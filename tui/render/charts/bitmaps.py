"""Decodes pictures, in the renderer's child process."""

import io
from itertools import groupby

from PIL import Image, ImageOps, ImageStat, UnidentifiedImageError

from models.errors import CallboardError
from tui.render.charts.svg import rasterise
from tui.render.lines import Line, TextStyle

MAX_PIXELS = 50_000_000
NATURAL_BOX = (72, 18)  # the most columns and rows that a picture takes in the chat
_LEAST_CONTRAST = 32  # of 255
_SVG_OVERSAMPLING = 4
_SVG_BACKGROUND = "white"  # an SVG is drawn for a page: its black text would vanish on a dark theme


def half_blocks(
    data: bytes, svg: bool, width: int, height: int | None, background: str
) -> list[Line]:
    """Return the picture with two pixels in each cell. It is enlarged only if given a height."""
    columns, rows = (width, height) if height else (min(width, NATURAL_BOX[0]), NATURAL_BOX[1])
    box = max(1, columns), max(1, rows) * 2
    image = _decode(data, svg, (box[0] * _SVG_OVERSAMPLING, box[1] * _SVG_OVERSAMPLING))
    image = _fit(image, box, enlarge=bool(height))
    page = Image.new("RGB", (image.width, image.height + image.height % 2), background)
    page.paste(_on_surface(image, background))
    digits = page.tobytes().hex()
    pixels = ["#" + digits[start : start + 6] for start in range(0, len(digits), 6)]
    scans = [pixels[start : start + page.width] for start in range(0, len(pixels), page.width)]
    return [
        [
            ("▄" * len(list(run)), TextStyle(*pair))
            for pair, run in groupby(zip(low, high, strict=True))
        ]
        for high, low in zip(scans[::2], scans[1::2], strict=True)
    ]


def to_png(data: bytes, svg: bool, box: tuple[int, int], background: str | None) -> bytes:
    """Return a PNG of the picture's pixels, with no metadata and no larger than the box."""
    image = _fit(_decode(data, svg, box), box, enlarge=False)
    image.info.clear()
    file = io.BytesIO()
    (_on_surface(image, background) if background else image).save(file, "PNG", compress_level=1)
    return file.getvalue()


def _on_surface(image: Image.Image, colour: str) -> Image.Image:
    """Return the picture on a background that its transparent parts contrast with."""
    behind = ImageStat.Stat(Image.new("RGB", (1, 1), colour).convert("L")).mean[0]
    drawn = ImageStat.Stat(image.convert("L"), image.getchannel("A"))
    if drawn.count[0] and abs(drawn.mean[0] - behind) < _LEAST_CONTRAST:
        colour = "white" if behind < 128 else "black"
    return Image.alpha_composite(Image.new("RGBA", image.size, colour), image)


def _decode(data: bytes, svg: bool, box: tuple[int, int]) -> Image.Image:
    if svg:
        drawing = _decode(rasterise(data, box, max(box)), False, box)
        return Image.alpha_composite(Image.new("RGBA", drawing.size, _SVG_BACKGROUND), drawing)
    too_large = CallboardError(f"it has more than {MAX_PIXELS // 10**6} million pixels.")
    try:
        image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP"))
    except UnidentifiedImageError:
        raise CallboardError("it is not a PNG, JPEG, WebP or SVG.") from None
    except Image.DecompressionBombError:
        raise too_large from None
    if image.width * image.height > MAX_PIXELS:  # so far only the header has been read
        raise too_large
    image.draft(None, box)
    upright = ImageOps.exif_transpose(image)
    if upright.mode == "I;16":  # converting would clip its levels rather than scale them
        upright = upright.point(lambda level: level / 257)
    return upright.convert("RGBA")


def _fit(image: Image.Image, box: tuple[int, int], enlarge: bool) -> Image.Image:
    scale = min(box[0] / image.width, box[1] / image.height)
    if scale >= 1 and not enlarge:
        return image
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    return image.resize(size, Image.Resampling.LANCZOS if scale < 1 else Image.Resampling.NEAREST)
