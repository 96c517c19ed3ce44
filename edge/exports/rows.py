"""A reviewed building as CSV and JSON."""

from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge.exports import table
from edge.exports.handover import Handover
from edge.exports.table import Cell
from edge.review.building import Device, ReviewedWall
from protocol.wall import Location

JSON_VERSION = 1
COLUMNS = (
    *table.COLUMNS,
    *table.PLACE_COLUMNS,
    *("storey", "id", "review", "note", "detector_label", "wall_review", "wall_state", "wall_missing_m2"),
    "texture",
)


def write_csv(handover: Handover, path: Path) -> None:
    table.save_table(path, table.format_table(COLUMNS, ([*map(row.get, COLUMNS)] for row in _rows(handover))))


def write_json(handover: Handover, path: Path) -> None:
    building = handover.building
    document = {
        "version": JSON_VERSION,
        "survey": building.name,
        "draft": building.draft,
        "notes": building.notes,
        "devices": [device_row(wall, device) for wall in building.walls for device in wall.devices],
        "candidates": [device_row(wall, device) for wall in building.walls for device in wall.candidates],
        "walls": [
            wall_row(wall)
            | {
                "width_mm": wall.width_mm,
                "openings": [area._asdict() for area in wall.openings],
                "unseen": [area._asdict() for area in wall.unseen],
            }
            for wall in building.walls
        ],
    }
    path.write_bytes(msgspec.json.format(msgspec.json.encode(document), indent=1))


def wall_row(wall: ReviewedWall) -> dict[str, Cell]:
    return {
        "storey": wall.storey,
        "room": wall.room,
        "wall": wall.name,
        "wall_review": wall.review,
        "wall_state": "incomplete" if wall.missing_m2 else "complete",
        "wall_missing_m2": wall.missing_m2,
    }


def device_row(wall: ReviewedWall, device: Device) -> dict[str, Cell]:
    return {
        "id": device.id,
        "label": device.label,
        "review": device.state,
        "note": device.note,
        "score": device.score,
        "detector_label": device.found.label if device.found else None,
        "texture": device.texture.name,
        "x_px": round(device.at_px[0], 2),
        "y_px": round(device.at_px[1], 2),
        **table.location_cells(Location(device.along_mm, device.height_mm, device.position_m)),
        **wall_row(wall),
    }


def _rows(handover: Handover) -> Iterator[dict[str, Cell]]:
    for wall in handover.building.walls:
        yield from (device_row(wall, device) for device in wall.devices)
        if wall.missing_m2 and not wall.devices:  # or it would pass for a wall that has none
            yield wall_row(wall)
