"""Each kind of device's outline, as lines through points."""

import math

from edge.exports.sheets.shapes import SYMBOL_MM, Layer, Point

PLAN_MM = 45
"""Symbols in a plan reach about four times this far into the room."""


def _arc(x: float, radius: float, start_deg: int = 0, end_deg: int = 360) -> list[Point]:
    angles = map(math.radians, range(start_deg, end_deg + 1, 15))
    return [(x + radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


_SQUARE: list[Point] = [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
_DIAMOND: list[Point] = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, 0)]
_FACES: dict[Layer, list[list[Point]]] = {
    Layer.SOCKET: [_arc(0, 1), _arc(-0.4, 0.12), _arc(0.4, 0.12)],
    Layer.SWITCH: [_SQUARE, [(-1, 0), (1, 0)]],
    Layer.OTHER: [[(-1, -1), (1, -1), (0, 1), (-1, -1)]],
    Layer.CHECK: [_DIAMOND],
}
_IN_PLAN: dict[Layer, list[list[Point]]] = {  # after IEC 60617, with the wall at the origin
    Layer.SOCKET: [[(0, 0), (2, 0)], _arc(2.75, 0.75, 90, 270)],
    Layer.SWITCH: [[(0, 0), (1, 0)], _arc(1.6, 0.6), [(2.1, 0.35), (3.3, 1.2), (3.6, 0.75)]],
    Layer.OTHER: [[(0, 0), (1.5, 0), (3, 0.75), (3, -0.75), (1.5, 0)]],
    Layer.CHECK: [[(0, 0), (1.5, 0)], [(2.25 + 0.75 * x, 0.75 * y) for x, y in _DIAMOND]],
}
KINDS = tuple(_FACES)


def outline(layer: Layer, *, in_plan: bool) -> list[list[Point]]:
    lines, scale_mm = (_IN_PLAN[layer], PLAN_MM) if in_plan else (_FACES[layer], SYMBOL_MM)
    return [[(x * scale_mm, y * scale_mm) for x, y in line] for line in lines]
