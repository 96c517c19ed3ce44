"""A room that several registered stations saw is one room, and each of its walls one wall."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from msgspec import structs

from edge.review.building import Area, Device, ReviewedWall
from edge.review.matching import in_reading_order
from edge.scans.advice import SAME_WALL_M
from protocol.room import Vector
from protocol.wall import Wall

Item = TypeVar("Item", bound=Hashable)

SLACK_MM = 1000 * SAME_WALL_M
"""By how much two stations may disagree on where a wall ends."""
MIN_SHARED_MM = 150
"""The walls of neighbouring rooms often lie in line, and may seem to overlap a little."""


def views_by_room(
    walls: Sequence[ReviewedWall], twins: Callable[[Wall], Iterable[Wall]]
) -> list[list[list[ReviewedWall]]]:
    """Rooms × walls × the stations' views, in the order given. Stations that share a wall share a room.

    An incomplete view stays a wall of its own, so that it is still reported as such.
    """
    finished = {view.name: view for view in walls if view.status.finished}
    pairs = [
        (view, finished[twin.name])
        for view in finished.values()
        for twin in twins(view.wall)
        if twin.name in finished and _shared_mm(view.wall, twin) > MIN_SHARED_MM
    ]
    room_of = _groups(map(_station, walls), ((_station(one), _station(other)) for one, other in pairs))
    wall_of = _groups(walls, pairs)
    rooms: dict[Hashable, dict[ReviewedWall, list[ReviewedWall]]] = defaultdict(lambda: defaultdict(list))
    for view in walls:
        rooms[room_of[_station(view)]][wall_of[view]].append(view)
    return [list(room.values()) for room in rooms.values()]


def joined(views: Sequence[ReviewedWall]) -> ReviewedWall:
    """The widest view, lengthened by what only the others saw, with the devices and openings of all."""
    if len(views) == 1:
        return views[0]
    measured = [view for view in views if view.wall.bottom_mm is not None] or views
    widest_mm = max(view.width_mm for view in measured)
    host = next(view for view in measured if view.width_mm > widest_mm - SLACK_MM)
    start_mm, end_mm = 0.0, host.width_mm
    openings, unseen = host.openings, host.unseen
    for view in sorted(views, key=lambda view: -_shared_mm(host.wall, view.wall)):
        left_mm, _ = _offset_mm(host.wall, _corner_m(view.wall))
        right_mm = left_mm + view.width_mm
        more = [(left_mm, start_mm)] * (left_mm < start_mm - SLACK_MM)
        more += [(end_mm, right_mm)] * (right_mm > end_mm + SLACK_MM)
        for span_mm in more:
            unseen += _moved(view.unseen, view, host, *span_mm)
            start_mm, end_mm = min(start_mm, span_mm[0]), max(end_mm, span_mm[1])
        for opening in _moved(view.openings, view, host, start_mm, end_mm):
            openings = _with_opening(openings, opening)
    wall = _lengthened(host.wall, start_mm, end_mm)
    devices = (_on(wall, entry) for view in views for entry in view.entries if not entry.repeat)
    return replace(
        host,
        status=structs.replace(host.status, wall=wall),
        entries=in_reading_order(devices),
        areas=[
            area._replace(left_mm=area.left_mm - start_mm, right_mm=area.right_mm - start_mm)
            for area in (*openings, *unseen)
        ],
        signed=all(view.signed for view in views),
        views=[view.wall for view in views],
    )


def _groups(items: Iterable[Item], pairs: Iterable[tuple[Item, Item]]) -> dict[Item, Item]:
    """For each item, one that stands for all those that a chain of pairs links it to."""
    members = {item: [item] for item in items}
    for one, other in pairs:
        if members[one] is not members[other]:
            members[one] += members[other]
            members |= dict.fromkeys(members[other], members[one])
    return {item: group[0] for item, group in members.items()}


def _station(view: ReviewedWall) -> Hashable:
    """Bare textures have none, and go by the room that they were given."""
    return view.wall.room.scan if view.wall.room else (view.storey, view.room)


def _corner_m(wall: Wall) -> Vector:
    assert wall.room and wall.place
    x, y, z = wall.room.pose.apply(wall.place.corner_m).tolist()
    return x, y, z


def _offset_mm(wall: Wall, point_m: Vector) -> tuple[float, float]:
    """Of a point in the frame: right and down from the wall's top left."""
    assert wall.room and wall.place
    offset_mm = 1000 * np.subtract(point_m, _corner_m(wall)) @ wall.room.pose.matrix
    return float(offset_mm @ wall.place.right), float(offset_mm @ wall.place.down)


def _shared_mm(wall: Wall, other: Wall) -> float:
    """How long a stretch both show. Below 0, how far apart they are."""
    left_mm, _ = _offset_mm(wall, _corner_m(other))
    return min(wall.size_mm[0], left_mm + other.size_mm[0]) - max(left_mm, 0)


def _moved(
    areas: Iterable[Area], view: ReviewedWall, host: ReviewedWall, start_mm: float, end_mm: float
) -> Iterator[Area]:
    """From the view's measures to the host's, and cut to the stretch from `start_mm` to `end_mm`."""
    shift_mm, drop_mm = _offset_mm(host.wall, _corner_m(view.wall))
    rise_mm = host.high_mm - drop_mm - view.high_mm
    for kind, left, low, right, high in areas:
        left, right = max(left + shift_mm, start_mm), min(right + shift_mm, end_mm)
        low, high = max(low + rise_mm, host.low_mm), min(high + rise_mm, host.high_mm)
        if left < right and low < high:
            yield Area(kind, *(round(mm, 1) for mm in (left, low, right, high)))


def _with_opening(openings: Iterable[Area], new: Area) -> list[Area]:
    """Those that overlap are one. Furniture can hide a part of it, so it is as large as any station saw."""
    apart = []
    for old in openings:
        starts, ends = np.array([old[1:3], new[1:3]]), np.array([old[3:], new[3:]])
        if (starts.max(axis=0) < ends.min(axis=0)).all():
            kind = "door" if "door" in (old.kind, new.kind) else old.kind
            new = Area(kind, *starts.min(axis=0).tolist(), *ends.max(axis=0).tolist())
        else:
            apart.append(old)
    return [*apart, new]


def _lengthened(wall: Wall, start_mm: float, end_mm: float) -> Wall:
    assert wall.place
    x, y, z = wall.place.on_wall_m(start_mm, 0).tolist()
    width_px = round((end_mm - start_mm) / wall.mm_per_px)
    return replace(wall, width_px=width_px, place=replace(wall.place, corner_m=(x, y, z)))


def _on(wall: Wall, device: Device) -> Device:
    assert device.position_m
    along_mm, down_mm = _offset_mm(wall, device.position_m)
    height_mm = None if wall.bottom_mm is None else wall.bottom_mm + wall.size_mm[1] - down_mm
    return replace(device, along_mm=along_mm, height_mm=height_mm)
