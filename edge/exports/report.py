"""One HTML file that needs no other, runs no script and prints on A4."""

import base64
from collections.abc import Iterable, Iterator
from html import escape
from importlib.resources import files
from pathlib import Path

from edge.counting import counted
from edge.exports.handover import Handover
from edge.exports.sheets import svg
from edge.exports.sheets.elevation import elevation, numbered
from edge.exports.sheets.plan import plans
from edge.exports.sheets.shapes import Layer
from edge.exports.sheets.symbols import KINDS
from edge.review.building import Device, ReviewedRoom, ReviewedWall
from edge.review.footing import footings

PLAN_SCALE = 40
ELEVATION_SCALE = 30
MAX_PHOTO_PX = 1600

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_DRAFT_ON_EACH_PAGE = '@page { @top-right { content: "DRAFT"; color: #c42b2b; font: bold 10pt sans-serif; } }'
_SCHEDULE = "", "Wall", "No.", "Device", "Height, mm", "From corner, mm", "Score", "Review", "Id"


def write(handover: Handover, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(f"{part}\n" for part in _page(handover))


def _page(handover: Handover) -> Iterator[str]:
    building = handover.building
    title = escape(f"Electrical devices: {building.name}") + " (DRAFT)" * building.draft
    style = (files("edge.exports") / "report.css").read_text("utf-8") + _DRAFT_ON_EACH_PAGE * building.draft
    yield '<!doctype html><html lang="en"><meta charset="utf-8">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    yield f'<meta name="viewport" content="width=device-width"><title>{title}</title><style>{style}</style>'
    yield f"<body>{svg.definitions()}<h1>{title}</h1>"
    yield f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in handover.notes)}</ul>"
    yield _table(
        ("Storey", "Room", "Devices", "To check", "Walls signed off"), map(_overview, building.rooms)
    )
    layers = *KINDS, Layer.UNSEEN, *[Layer.CABLE] * bool(handover.wiring)
    legend = "".join(f"<span>{svg.sample(layer)} {layer.meaning}</span>" for layer in layers)
    yield f'<p class="legend">{legend}</p>'
    walls = footings(building)
    for storey in building.storeys:
        for number, (rooms, shapes) in enumerate(plans(handover, storey, walls)):
            yield f"<h2>Plan of {escape(storey.name)}</h2>" * (number == 0)
            names = ", ".join(room.name for room in rooms)
            yield f"<figure>{svg.drawing(shapes, names, PLAN_SCALE)}</figure>"
    for room in building.rooms:
        yield from _room(handover, room)
    yield "</body></html>"


def _overview(room: ReviewedRoom) -> list[str]:
    devices = counted(device.label for wall in room.walls for device in wall.devices)
    doubts = sum(len(wall.candidates) for wall in room.walls)
    signed = f"{sum(wall.signed for wall in room.walls)} of {len(room.walls)}"
    return [*map(escape, (room.walls[0].storey, room.name, devices)), str(doubts), signed]


def _room(handover: Handover, room: ReviewedRoom) -> Iterator[str]:
    yield f"<section><h2>{escape(room.walls[0].storey)}: {escape(room.name)}</h2>"
    if handover.wiring:
        warning, _ = handover.wiring.notes
        yield f'<p>{handover.wiring.rooms[room].summary}. <span class="warning">{warning}</span></p>'
    entries = [(wall, *entry) for wall in room.walls for entry in numbered(wall)]
    for heading, counts in (("Devices", True), ("Check this: candidates, not counted", False)):
        if rows := [_line(handover, *entry) for entry in entries if entry[2].counts == counts]:
            yield f"<h3>{heading}</h3>{_table(_SCHEDULE, rows)}"
    for wall in room.walls:
        remarks = [*wall.remarks, *[f"{wall.unseen_m2:.2f} m² not seen"] * bool(wall.unseen)]
        tone = ' class="warning"' * bool(wall.missing_m2)
        yield f"<figure><figcaption><b>{escape(wall.name)}</b>"
        yield f"<br><span{tone}>{', '.join(remarks)}</span></figcaption>"
        yield svg.drawing(elevation(handover, room, wall), wall.name, ELEVATION_SCALE)
        for view in (wall.views or [wall.wall]) if handover.photos else ():
            yield _image(handover.album.whole(view, MAX_PHOTO_PX), view.name)
        yield "</figure>"
    yield "</section>"


def _line(handover: Handover, wall: ReviewedWall, number: str, device: Device) -> list[str]:
    side, distance_mm = wall.nearest_corner(device)
    return [
        _image(handover.album.crop(device.texture, device.x_mm, device.y_mm), device.label),
        escape(wall.label),
        number,
        escape(device.label) + f"<br><i>{escape(device.note)}</i>" * bool(device.note),
        "unknown" if device.height_mm is None else f"{device.height_mm:.0f}",
        f"{distance_mm:.0f} {side}",
        "" if device.score is None else f"{device.score:.2f}",
        device.state,
        f"<code>{escape(device.id)}</code>",
    ]


def _table(headings: Iterable[str], rows: Iterable[list[str]]) -> str:
    """Of cells that are HTML already."""
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
    return (
        f"<table><thead><tr><th>{'</th><th>'.join(headings)}</th></tr></thead><tbody>{body}</tbody></table>"
    )


def _image(jpeg: bytes, description: str) -> str:
    return f'<img alt="{escape(description)}" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">'
