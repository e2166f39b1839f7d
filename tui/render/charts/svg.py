"""SVG with everything taken out that could run, or refer to a file or an address."""

import re
from xml.etree import ElementTree

import vl_convert

from models.errors import CallboardError

_ACTIVE_ELEMENTS = {"script", "foreignObject"}
_OWN_REFERENCE = re.compile(r"#[\w.:-]+|data:image/(png|jpeg);base64,[\w+/=\s]*")
_OUTSIDE_PAINT = re.compile(r"url\((?!['\"]?#)|\\", re.IGNORECASE)
_LENGTH = re.compile(r"\s*(\d*\.?\d+)\s*(px|pt|in|cm|mm)?\s*")
_PIXELS = {None: 1, "px": 1, "pt": 4 / 3, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_DEFAULT_SIZE = (300.0, 150.0)  # what a browser gives an SVG that states none
_SUBPATH = re.compile(r"M[^M]*")
_POINT = re.compile(r"[-+.\de]+,[-+.\de]+")
_LONE_WIDTH = "8"  # pixels
_SANS_SERIF_TEXT = re.compile(r'<text [^>]*font-family="sans-serif"')
_DIGIT_WIDTH = 0.556  # the width of a 0 in the font that Vega measures with, in ems

ElementTree.register_namespace("", "http://www.w3.org/2000/svg")


def inert_svg(svg: bytes) -> bytes:
    return bytes(ElementTree.tostring(_inert_tree(svg), "utf-8"))


def with_measured_widths(svg: str) -> str:
    """Return a chart's SVG with its text as wide as Vega measured it, in any browser's font.

    In a wider font, labels would run over the axis title or off the edge.
    """
    return _SANS_SERIF_TEXT.sub(rf'\g<0> style="font-size-adjust: ch-width {_DIGIT_WIDTH}"', svg)


def with_lone_points(svg: bytes) -> bytes:
    """Return a chart's SVG with a bar for each area of one point, and a dot for each such line.

    Vega draws both with no width, which would hide the error band of a one-point forecast.
    """
    root = _inert_tree(svg)
    for group in list(root.iter()):
        is_area = "mark-area" in group.get("class", "")
        if not is_area and "mark-line" not in group.get("class", ""):
            continue
        for path in list(group):
            parts = _SUBPATH.findall(path.get("d", ""))
            if lone := [part for part in parts if len(_POINT.findall(part)) == 1 + is_area]:
                stroke = {"stroke-width": _LONE_WIDTH, "stroke-linecap": "round"}
                if is_area:
                    stroke["stroke"] = path.get("fill", "none")
                    stroke["stroke-opacity"] = path.get("fill-opacity", "1")
                drawn = path.attrib | stroke | {"d": "".join(lone), "stroke-dasharray": "none"}
                ElementTree.SubElement(group, path.tag, drawn)
    return bytes(ElementTree.tostring(root, "utf-8"))


def rasterise(svg: bytes, box: tuple[int, int], max_scale: float) -> bytes:
    """Return a PNG that fits the box, whatever size the SVG claims."""
    root = _inert_tree(svg)
    width, height = _size(root)
    scale = min(box[0] / width, box[1] / height, max_scale)
    root.attrib.setdefault("viewBox", f"0 0 {width} {height}")
    root.set("width", str(max(1, round(width * scale))))
    root.set("height", str(max(1, round(height * scale))))
    return vl_convert.svg_to_png(ElementTree.tostring(root, "unicode"))


def _inert_tree(svg: bytes) -> ElementTree.Element:
    try:
        root = ElementTree.fromstring(svg.strip())
    except ElementTree.ParseError as error:
        raise CallboardError(f"the SVG is malformed: {error}.") from error
    for element in root.iter():
        element[:] = [child for child in element if _local(child.tag) not in _ACTIVE_ELEMENTS]
        element.attrib = {
            name: value for name, value in element.items() if _is_inert(_local(name), value)
        }
    return root


def _is_inert(name: str, value: str) -> bool:
    if name == "href":
        return bool(_OWN_REFERENCE.fullmatch(value))
    return not name.startswith("on") and not _OUTSIDE_PAINT.search(value)


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _size(root: ElementTree.Element) -> tuple[float, float]:
    stated = [_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")]
    lengths = [float(match[1]) * _PIXELS[match[2]] for match in stated if match]
    view = [float(number) for number in root.get("viewBox", "").replace(",", " ").split()[2:]]
    for size in lengths, view:
        if len(size) == 2 and min(size) > 0:
            return size[0], size[1]
    return _DEFAULT_SIZE
