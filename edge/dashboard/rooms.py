"""Each room's verdict: done, scan again, or failed."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from edge.scans.advice import Advice, Coverage, Site
from protocol.room import Failure, Room
from protocol.status import WallStatus
from protocol.wall import Wall

Verdict: TypeAlias = Literal["searching", "incomplete", "failed", "scan again", "done"]
Judgement: TypeAlias = tuple[Advice, dict[str, Coverage]]

_UNJUDGED: Judgement = Advice([], None), {}


class RoomReport(NamedTuple):
    name: str
    verdict: Verdict
    why: str = ""
    stand: str | None = None
    walls: tuple[tuple[Wall, Coverage | None], ...] = ()


def room_reports(statuses: Iterable[WallStatus], failures: Iterable[Failure] = ()) -> list[RoomReport]:
    """In the order in which the rooms came, then the failures."""
    rooms: dict[str, tuple[Room, list[WallStatus]]] = {}
    frames: dict[str, list[Wall]] = defaultdict(list)
    for status in statuses:
        if room := status.wall.room:
            rooms.setdefault(room.scan, (room, []))[1].append(status)
            frames[room.frame or room.scan] += [status.wall] if status.finished else []
    judged = {scan: own for walls in frames.values() for scan, own in _judged_frame(tuple(walls)).items()}
    reports = [_report(room, own, *judged.get(scan, _UNJUDGED)) for scan, (room, own) in rooms.items()]
    return reports + [RoomReport(room, "failed", reason) for room, reason in failures]


@lru_cache(maxsize=1024)
def _judged_frame(walls: tuple[Wall, ...]) -> dict[str, Judgement]:
    """By scan. Cached, since the dashboard asks each time that it draws."""
    site = Site(walls)
    return {room.scan: _judged_room(room, tuple(site.around(own))) for room, own in site.rooms.items()}


@lru_cache(maxsize=4096)
def _judged_room(room: Room, around: tuple[Wall, ...]) -> Judgement:
    """Cached too, since a new wall changes nothing in the rooms far from it."""
    site = Site(around)
    return site.advice(room), {wall.name: site.coverage(wall) for wall in site.rooms[room]}


def _report(
    room: Room, statuses: list[WallStatus], advice: Advice, coverage: dict[str, Coverage]
) -> RoomReport:
    in_order = sorted((status.wall for status in statuses), key=lambda wall: (len(wall.name), wall.name))
    walls = tuple((wall, coverage.get(wall.name)) for wall in in_order)
    finished = sum(status.finished for status in statuses)
    if finished < max(room.walls, len(statuses)):
        verdict: Verdict = "searching" if any(status.arriving for status in statuses) else "incomplete"
        return RoomReport(room.name, verdict, f"{finished} of {room.walls} walls are searched", walls=walls)
    reasons, stand = advice
    return RoomReport(room.name, "scan again" if reasons else "done", "; ".join(reasons), stand, walls)
