"""Draws the demo's picture, in shapes large enough to survive a terminal's low resolution."""

from cmath import rect
from functools import cache
from io import BytesIO
from math import pi, sin, sqrt, tau

from PIL import Image, ImageDraw, ImageOps

_SIZE = 960, 640  # halved at the end, which smooths the edges
_HEART = 480 + 270j
_GOLDEN_ANGLE = pi * (3 - sqrt(5))
_PETALS = 14
_SEEDS = 200


@cache
def sunflower_png() -> bytes:
    sky = ImageOps.colorize(Image.linear_gradient("L"), "#3d85c6", "#cfe8f7").resize(_SIZE)
    pen = ImageDraw.Draw(sky)
    pen.ellipse((-300, 560, 1260, 900), "#6aa84f")
    pen.rectangle((466, 300, 494, 640), "#38761d")
    for angle in (-0.35, pi + 0.35):
        pen.polygon(_leaf(480 + 600j, rect(210, angle)), "#38761d")
    for offset, colour in ((0.5, "#e69500"), (0, "#ffcd1f")):
        for petal in range(_PETALS):
            pen.polygon(_leaf(_HEART, rect(245, (petal + offset) * tau / _PETALS), 0.13), colour)
    pen.circle((_HEART.real, _HEART.imag), 112, "#3f2712")
    for seed in range(_SEEDS):
        centre = _HEART + rect(103 * sqrt(seed / _SEEDS), seed * _GOLDEN_ANGLE)
        pen.circle((centre.real, centre.imag), 4.5, "#8a5a24")
    file = BytesIO()
    sky.reduce(2).save(file, "PNG")
    return file.getvalue()


def _leaf(base: complex, reach: complex, width: float = 0.2) -> list[tuple[float, float]]:
    edge = [complex(step / 20, width * sin(pi * (step / 20) ** 1.5)) for step in range(21)]
    outline = [*edge, *(point.conjugate() for point in reversed(edge))]
    return [(point.real, point.imag) for point in (base + reach * part for part in outline)]
