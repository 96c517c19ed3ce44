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
    judged = {frame: _judged(tuple(walls)) for frame, walls in frames.items()}
    reports = [_report(room, own, *judged[room.frame or room.scan]) for room, own in rooms.values()]
    return reports + [RoomReport(room, "failed", reason) for room, reason in failures]


@lru_cache(maxsize=1024)
def _judged(walls: tuple[Wall, ...]) -> tuple[dict[str, Advice], dict[str, Coverage]]:
    """Cached, since the dashboard asks with every frame that it draws."""
    site = Site(walls)
    return {room.scan: site.advice(room) for room in site.rooms}, {
        wall.name: site.coverage(wall) for wall in walls
    }


def _report(
    room: Room, statuses: list[WallStatus], advice: dict[str, Advice], coverage: dict[str, Coverage]
) -> RoomReport:
    in_order = sorted((status.wall for status in statuses), key=lambda wall: (len(wall.name), wall.name))
    walls = tuple((wall, coverage.get(wall.name)) for wall in in_order)
    finished = sum(status.finished for status in statuses)
    if finished < max(room.walls, len(statuses)):
        verdict: Verdict = "searching" if any(status.arriving for status in statuses) else "incomplete"
        return RoomReport(room.name, verdict, f"{finished} of {room.walls} walls are searched", walls=walls)
    reasons, stand = advice[room.scan]
    return RoomReport(room.name, "scan again" if reasons else "done", "; ".join(reasons), stand, walls)
