"""A wall as seen from the room, with its left end and the floor at the origin."""

import math
from collections.abc import Iterator

from edge.exports.handover import Handover
from edge.exports.sheets.shapes import (
    SYMBOL_MM,
    TEXT_MM,
    Dimension,
    Layer,
    Path,
    Shape,
    Symbol,
    Text,
    rectangle,
)
from edge.review.building import Device, ReviewedRoom, ReviewedWall

DIMENSION_STEP_MM = 110
IN_LINE_MM = 5
"""Gangs in a row or a column share one dimension, if they are no further out of line than this."""
NEAR_MM = 200


def numbered(wall: ReviewedWall) -> list[tuple[str, Device]]:
    """The devices, then the candidates, with the numbers that they have in this wall's drawing."""
    devices = [(str(number), device) for number, device in enumerate(wall.devices, 1)]
    return devices + [(f"?{number}", device) for number, device in enumerate(wall.candidates, 1)]


def elevation(handover: Handover, room: ReviewedRoom, wall: ReviewedWall) -> list[Shape]:
    shapes: list[Shape] = [rectangle(Layer.UNSEEN, *area[1:]) for area in wall.unseen]
    shapes.append(rectangle(Layer.WALL, 0, wall.low_mm, wall.width_mm, wall.high_mm))
    for kind, left, low, right, high in wall.openings:
        shapes.append(rectangle(Layer[kind.upper()], left, low, right, high))
        shapes.append(Text(kind, ((left + right) / 2, (low + high) / 2), centred=True))
    if handover.wiring:
        shapes += [Path(Layer.CABLE, [*run]) for run in handover.wiring.rooms[room].runs[wall.name]]
    shapes += [*_from_floor(wall), *_from_corners(wall)]
    for number, device in numbered(wall):
        symbol = Symbol(wall, device, (device.along_mm, wall.level_mm(device)))
        shapes += [symbol, _number(number, symbol)]
    return shapes


def _number(text: str, symbol: Symbol) -> Text:
    """Above the symbol, or to its right if it is one of a column."""
    (x, y), wall, step_mm = symbol.at, symbol.wall, SYMBOL_MM + TEXT_MM
    column = (each for each in (*wall.devices, *wall.candidates) if abs(each.along_mm - x) < SYMBOL_MM)
    stacked = any(SYMBOL_MM < abs(wall.level_mm(other) - y) < 2 * step_mm for other in column)
    at = (x + step_mm, y) if stacked else (x, y + step_mm)
    return Text(text, at, 0.8 * TEXT_MM, True, Layer.MARK if symbol.device.counts else Layer.CHECK)


def _from_floor(wall: ReviewedWall) -> Iterator[Dimension]:
    """Each on the nearest free line to the left of its row, the lowest first, so that few lines cross."""
    points = sorted((each.along_mm, each.height_mm) for each in wall.devices if each.height_mm is not None)
    firsts = [
        (y, x)
        for number, (x, y) in enumerate(points)
        if not any(x - x0 < NEAR_MM and abs(y - y0) <= IN_LINE_MM for x0, y0 in points[:number])
    ]
    lines_mm: list[float] = []
    for y, x in sorted(firsts):
        line_mm = x - DIMENSION_STEP_MM
        for taken_mm in sorted(lines_mm, reverse=True):
            if abs(taken_mm - line_mm) < 1.6 * TEXT_MM:
                line_mm = taken_mm - 1.6 * TEXT_MM
        lines_mm.append(line_mm)
        yield Dimension((x, 0), (x, y), True, line_mm)


def _from_corners(wall: ReviewedWall) -> Iterator[Dimension]:
    """Stacked under the wall, the shortest first, and last the wall's own width."""
    floor_mm, ends_mm = min(wall.low_mm, 0), {"left": 0.0, "right": wall.width_mm}
    counts = dict.fromkeys(ends_mm, 0)
    last_mm = -math.inf
    for device in sorted(wall.devices, key=wall.nearest_corner):
        if abs(device.along_mm - last_mm) <= IN_LINE_MM:
            continue
        (side, _), last_mm = wall.nearest_corner(device), device.along_mm
        counts[side] += 1
        line_mm = floor_mm - counts[side] * DIMENSION_STEP_MM
        left_mm, right_mm = sorted((ends_mm[side], device.along_mm))  # or CAD puts the figure underneath
        yield Dimension((left_mm, floor_mm), (right_mm, floor_mm), False, line_mm)
    line_mm = floor_mm - (max(counts.values()) + 1) * DIMENSION_STEP_MM
    yield Dimension((0, floor_mm), (wall.width_mm, floor_mm), False, line_mm)
