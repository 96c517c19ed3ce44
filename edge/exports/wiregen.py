"""The input of DURAARK's wiregen: a flat list of symbols, in millimetres from each wall's top left."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.exports.handover import Handover
from edge.exports.rows import wall_row
from edge.review.footing import Footing, corners, footings

DEVICE_MM = 80


def write(handover: Handover, path: Path) -> None:
    symbols, next_corner = [], 0
    for walls in footings(handover.building).values():
        lefts = {footing.wall: next_corner + number for number, footing in enumerate(walls)}
        rights = {wall: corner + len(walls) for wall, corner in lefts.items()}
        rights |= {first.wall: lefts[second.wall] for first, second, _ in corners(walls)}
        next_corner += 2 * len(walls)
        for footing in walls:
            ends = {"left": lefts[footing.wall], "right": rights[footing.wall], "crosslink": []}
            symbols += [{"label": "WALL", "attributes": _wall(footing)} | ends, *_contents(footing)]
    path.write_bytes(msgspec.json.format(msgspec.json.encode(symbols), indent=1))


def _wall(footing: Footing) -> dict[str, object]:
    wall = footing.wall
    return {
        "id": wall.name,
        **_box(0, 0, *wall.wall.size_mm),
        "origin": footing.at(0, wall.high_mm).tolist(),
        "x": footing.right.tolist(),
        "y": [0, 0, -1],
        "roomid": wall.room,
        **wall_row(wall),
    }


def _contents(footing: Footing) -> Iterator[dict[str, object]]:
    wall = footing.wall
    for kind, left_mm, low_mm, right_mm, high_mm in wall.openings:
        box = _box(left_mm, wall.high_mm - high_mm, right_mm - left_mm, high_mm - low_mm)
        yield {"label": kind.upper(), "attributes": box | {"wallid": wall.name}}
    for device in wall.devices:
        top_mm = wall.high_mm - wall.level_mm(device) - DEVICE_MM / 2
        box = _box(device.along_mm - DEVICE_MM / 2, top_mm, DEVICE_MM, DEVICE_MM)
        more = {"wallid": wall.name, "id": device.id, "class": device.label, "review": device.state}
        # wiregen knows two kinds of device, and wires both alike.
        yield {"label": "SWITCH" if device.label == "switch" else "SOCKET", "attributes": box | more}


def _box(*values_mm: float) -> dict[str, float]:
    return {key: round(mm, 1) for key, mm in zip(("left", "top", "width", "height"), values_mm, strict=True)}
