"""Shapes as inline SVG. Their layers become classes, which the report's style sheet colours."""

from collections.abc import Iterator
from html import escape
from itertools import product

from edge.exports.sheets.shapes import TEXT_MM, Dimension, Layer, Path, Point, Shape, Symbol, Text, bounds
from edge.exports.sheets.symbols import KINDS, outline

MARGIN_MM = 150
CAPITAL_SHARE = 0.72
"""Of a font's size. Drawings give the height of capitals."""


def drawing(shapes: list[Shape], title: str, scale: float) -> str:
    """At 1 : `scale` on paper, or smaller if it would not fit."""
    left, low, right, high = bounds(shapes)
    width, height = right - left + 2 * MARGIN_MM, high - low + 2 * MARGIN_MM
    canvas = _Canvas((left - MARGIN_MM, high + MARGIN_MM))
    parts = "".join(part for shape in shapes for part in canvas.draw(shape))
    size = f'viewBox="0 0 {width:.0f} {height:.0f}" width="{width / scale:.1f}mm"'
    return f'<svg {size} role="img" aria-label="{escape(title)}">{parts}</svg>'


def definitions() -> str:
    """Once in a page, for all of its drawings."""
    parts = ['<pattern id="hatch" width="40" height="40" patternUnits="userSpaceOnUse">']
    parts.append('<path d="M0 40L40 0"/></pattern>')
    for layer, in_plan in product(KINDS, (False, True)):
        lines = "".join(map(_Canvas().line, outline(layer, in_plan=in_plan)))
        parts.append(f'<path id="{_symbol_id(layer, in_plan)}" d="{lines}"/>')
    return f'<svg class="definitions"><defs>{"".join(parts)}</defs></svg>'


def sample(layer: Layer) -> str:
    """For the legend."""
    parts = {
        Layer.UNSEEN: '<path class="UNSEEN" d="M-40-40h80v80h-80z"/>',
        Layer.CABLE: '<path class="CABLE" d="M-45 0h90"/>',
    }
    part = parts.get(layer, f'<use class="{layer.name}" href="#{_symbol_id(layer, False)}"/>')
    return f'<svg viewBox="-45 -45 90 90">{part}</svg>'


def _symbol_id(layer: Layer, in_plan: bool) -> str:
    return f"{layer.name}-{'plan' if in_plan else 'face'}"


class _Canvas:
    """Counts from its own top left, since a browser's floats cannot hold a national grid."""

    def __init__(self, corner: Point = (0, 0)) -> None:
        self._left, self._top = corner

    def line(self, points: list[Point]) -> str:
        return "M" + "L".join(map(self._place, points))

    def draw(self, shape: Shape) -> Iterator[str]:
        match shape:
            case Path(layer, points, closed):
                yield f'<path class="{layer.name}" d="{self.line(points)}{"Z" * closed}"/>'
            case Text(text, at, height_mm, centred, layer, turn_deg):
                style = (
                    f'class="{layer.name}{" centred" * centred}" font-size="{height_mm / CAPITAL_SHARE:.0f}"'
                )
                yield f"<text {style} {self._put(at, turn_deg)}>{escape(text)}</text>"
            case Symbol(_, _, at, facing_deg):
                name = _symbol_id(shape.layer, facing_deg is not None)
                yield f'<use class="{shape.layer.name}" href="#{name}" {self._put(at, facing_deg or 0)}/>'
            case Dimension():
                for part in _dimension_parts(shape):
                    yield from self.draw(part)

    def _put(self, at: Point, turn_deg: float) -> str:
        return f'transform="translate({self._place(at)}) rotate({-turn_deg:.1f})"'

    def _place(self, point: Point) -> str:
        return f"{point[0] - self._left:.1f} {self._top - point[1]:.1f}"


def _dimension_parts(dimension: Dimension) -> Iterator[Shape]:
    start, end, upright, line_mm = dimension
    (x1, y1), (x2, y2) = ends = [(line_mm, y) if upright else (x, line_mm) for x, y in (start, end)]
    yield Path(Layer.DIMENSION, [start, *ends, end])
    yield from (Path(Layer.DIMENSION, [(x - 15, y - 15), (x + 15, y + 15)]) for x, y in ends)
    lift_mm = 0.7 * TEXT_MM
    middle = (x1 - lift_mm, (y1 + y2) / 2) if upright else ((x1 + x2) / 2, y1 + lift_mm)
    yield Text(f"{dimension.length_mm:.0f}", middle, 0.9 * TEXT_MM, True, Layer.DIMENSION, 90 * upright)
