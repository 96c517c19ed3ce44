"""A wall as seen from the room, with its left end and the floor at the origin."""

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
SAME_ROW_MM = 5
"""Gangs side by side share the dimension of their height, if they differ by no more than this."""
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
    """Above the symbol, or to its right where another stands there."""
    (x, y), wall, step_mm = symbol.at, symbol.wall, SYMBOL_MM + TEXT_MM
    others = (
        each for each in wall.entries if each.state != "rejected" and abs(each.along_mm - x) < SYMBOL_MM
    )
    stacked = any(SYMBOL_MM < wall.level_mm(other) - y < 2 * step_mm for other in others)
    at = (x + step_mm, y) if stacked else (x, y + step_mm)
    return Text(text, at, 0.8 * TEXT_MM, True, Layer.MARK if symbol.device.counts else Layer.CHECK)


def _from_floor(wall: ReviewedWall) -> Iterator[Dimension]:
    """Each on the nearest free line to the left of its row."""
    lines_mm: list[float] = []
    rows: list[tuple[float, float]] = []
    for device in wall.devices:
        x, y = device.along_mm, device.height_mm
        if y is None:
            return
        row = next((row for row in rows if x - row[0] < NEAR_MM and abs(y - row[1]) <= SAME_ROW_MM), None)
        rows.append((x, row[1] if row else y))
        if row:
            continue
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
    places = {round(device.along_mm): device for device in wall.devices}
    for device in sorted(places.values(), key=wall.nearest_corner):
        side, _ = wall.nearest_corner(device)
        counts[side] += 1
        line_mm = floor_mm - counts[side] * DIMENSION_STEP_MM
        yield Dimension((ends_mm[side], floor_mm), (device.along_mm, floor_mm), False, line_mm)
    line_mm = floor_mm - (max(counts.values()) + 1) * DIMENSION_STEP_MM
    yield Dimension((0, floor_mm), (wall.width_mm, floor_mm), False, line_mm)
