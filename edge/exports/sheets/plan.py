"""A storey from above."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from edge.arrays import Points
from edge.exports.handover import Handover
from edge.exports.sheets.shapes import SYMBOL_MM, TEXT_MM, Layer, Path, Point, Shape, Symbol, Text, bounds
from edge.review.building import ReviewedRoom, Storey
from edge.review.footing import Footing

OPENING_MM = 80
UNSEEN_MM = 120
CABLE_MM = 25


def plans(
    handover: Handover, storey: Storey, walls: dict[ReviewedRoom, list[Footing]]
) -> Iterator[tuple[list[ReviewedRoom], list[Shape]]]:
    """One for each group of rooms that share a frame, in its coordinates. Bare textures have none."""
    frames = defaultdict(list)
    for room in storey.rooms:
        if room.frame:
            frames[room.frame].append(room)
    for rooms in frames.values():
        yield rooms, [shape for room in rooms for shape in _room(handover, room, walls[room])]


def _room(handover: Handover, room: ReviewedRoom, walls: list[Footing]) -> list[Shape]:
    shapes = [shape for footing in walls for shape in _wall(footing)]
    left, low, right, high = bounds(shapes)
    shapes.append(Text(room.name, ((left + right) / 2, (low + high) / 2), 3 * TEXT_MM, centred=True))
    for footing in walls:
        runs = handover.wiring.rooms[room].runs[footing.wall.name] if handover.wiring else ()
        spans = sorted({(start[0], end[0]) for start, end in runs if start[0] != end[0]})
        shapes += [Path(Layer.CABLE, [_flat(footing.at(mm, 0, CABLE_MM)) for mm in span]) for span in spans]
    return shapes


def _wall(footing: Footing) -> Iterator[Shape]:
    def behind(layer: Layer, start_mm: float, end_mm: float, depth_mm: float) -> Path:
        corners = (start_mm, 0), (end_mm, 0), (end_mm, -depth_mm), (start_mm, -depth_mm)
        return Path(layer, [_flat(footing.at(along, 0, proud)) for along, proud in corners], closed=True)

    wall, facing_deg = footing.wall, math.degrees(math.atan2(footing.inward[1], footing.inward[0]))
    yield from (behind(Layer.UNSEEN, *span, UNSEEN_MM) for span in _unseen_spans(footing))
    yield Path(Layer.WALL, [_flat(footing.start_mm), _flat(footing.end_mm)])
    for opening in wall.openings:
        yield behind(Layer[opening.kind.upper()], opening.left_mm, opening.right_mm, OPENING_MM)
    name = wall.label + " (INCOMPLETE)" * bool(wall.missing_m2)
    readable_deg = facing_deg % 180 - 90
    yield Text(
        name,
        _flat(footing.at(wall.width_mm / 2, 0, min(350, wall.width_mm / 4))),
        1.5 * TEXT_MM,
        True,
        turn_deg=readable_deg,
    )
    for device in (*wall.devices, *wall.candidates):
        place_mm = footing.of(device)
        yield Symbol(wall, device, _flat(place_mm), facing_deg, float(place_mm[2]))
    for along_mm, count in _columns(footing):
        yield Text(f"×{count}", _flat(footing.at(along_mm, 0, 230)), centred=True, layer=Layer.MARK)


def _columns(footing: Footing) -> list[tuple[float, int]]:
    """Where devices lie above each other, and so hide each other in a plan, and how many."""
    counts, column_mm = Counter[float](), -math.inf
    for along_mm in sorted(device.along_mm for device in footing.wall.devices):
        column_mm = column_mm if along_mm - column_mm < SYMBOL_MM else along_mm
        counts[column_mm] += 1
    return [(along_mm, count) for along_mm, count in counts.items() if count > 1]


def _unseen_spans(footing: Footing) -> list[tuple[float, float]]:
    """The stretches of the wall above which anything is unseen."""
    spans: list[tuple[float, float]] = []
    for left_mm, right_mm in sorted((area.left_mm, area.right_mm) for area in footing.wall.unseen):
        if spans and left_mm <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(spans[-1][1], right_mm)
        else:
            spans.append((left_mm, right_mm))
    return spans


def _flat(point_mm: Points) -> Point:
    x, y = np.round(point_mm[:2], 2).tolist()
    return x, y
