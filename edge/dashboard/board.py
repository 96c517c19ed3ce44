"""All that a monitor knows."""

import statistics
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import structs

from edge.dashboard.rooms import RoomReport, room_reports
from edge.scans.merging import merged
from protocol.detections import Detection, Detections
from protocol.messages import Event, Snapshot, WallNews
from protocol.room import Failure, Room
from protocol.status import Patch, WallStatus
from protocol.wall import Wall

RATE_WINDOW_S = 5.0
NEWEST = 200


@dataclass(eq=False)
class WallState:
    status: WallStatus
    detections: list[Detection] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)


class Change(NamedTuple):
    """What is new about a wall. A snapshot after a break repeats much that is not."""

    status: WallStatus
    detections: list[Detection]
    all_detections: list[Detection]
    closed: bool
    """It has just finished, or has just been left incomplete."""


class Board:
    def __init__(self) -> None:
        self.walls: dict[str, WallState] = {}
        self.current: WallState | None = None
        """The wall whose picture grew last."""
        self.newest: deque[tuple[Wall, Detection]] = deque(maxlen=NEWEST)
        self.problem: str | None = None
        self.version = 0
        """Rises with all news."""
        self._failures: dict[str, Failure] = {}
        self._latencies_ms: deque[float] = deque(maxlen=NEWEST)
        self._searched_m2: deque[tuple[float, float]] = deque()

    @property
    def rooms(self) -> list[RoomReport]:
        return room_reports((state.status for state in self.walls.values()), self._failures.values())

    @property
    def detections(self) -> list[Detection]:
        """What registered stations saw twice counts once."""
        alone, registered = [], []
        for state in self.walls.values():
            if (room := state.status.wall.room) and room.frame:
                registered.append((state.status.wall, Detections.of(state.detections)))
            else:
                alone += state.detections
        return alone + [found for _, detections in merged(registered) for found in detections]

    @property
    def latency_ms(self) -> float | None:
        """The median of late, from a block's last tile to its results being safe."""
        return statistics.median(self._latencies_ms) if self._latencies_ms else None

    @property
    def m2_per_s(self) -> float | None:
        """Over the last seconds in which anything was searched."""
        if not self._searched_m2:
            return None
        (first_at, first_m2), (last_at, _) = self._searched_m2[0], self._searched_m2[-1]
        if last_at - first_at < 0.2:
            return None
        return (sum(area_m2 for _, area_m2 in self._searched_m2) - first_m2) / (last_at - first_at)

    def apply(self, message: Snapshot | Event) -> list[Change]:
        self.problem, self.version = message.problem, self.version + 1
        failures = self._failures if isinstance(message, Event) else {}
        failures |= {failure.room: failure for failure in message.failures}
        self._failures = {room: failure for room, failure in failures.items() if failure.reason}
        if isinstance(message, Event):
            for room in message.rooms:
                self._move(room)
            self._latencies_ms += message.latencies_ms
            now = time.monotonic()
            for news in message.walls:
                self._measure(news, now)
            return [self._update(news) for news in message.walls]
        known, self.walls, self.current = self.walls, {}, None
        self.newest.clear()
        changes = [self._update(news) for news in message.walls]
        return [_since(known.get(change.status.wall.name), change) for change in changes]

    def _move(self, room: Room) -> None:
        def moved(wall: Wall) -> Wall:
            return wall.in_room(room) if wall.room and wall.room.scan == room.scan else wall

        for state in self.walls.values():
            state.status = structs.replace(state.status, wall=moved(state.status.wall))
        self.newest = deque(((moved(wall), found) for wall, found in self.newest), NEWEST)

    def _update(self, news: WallNews) -> Change:
        wall = news.status.wall
        state = self.walls.get(wall.name)
        if state and news.afresh:
            self.newest = deque((row for row in self.newest if row[0].name != wall.name), NEWEST)
        if state is None or news.afresh:
            state = self.walls[wall.name] = WallState(news.status)
        state.status = news.status
        state.detections += news.detections
        state.patches += news.patches
        self.newest += [(wall, detection) for detection in news.detections]
        previous, self.current = self.current, state if news.patches else self.current
        for other in (previous, state):
            if other and other is not self.current and other.status.finished:
                other.patches = []
        return Change(news.status, news.detections, state.detections, closed=not news.status.arriving)

    def _measure(self, news: WallNews, now: float) -> None:
        known = None if news.afresh else self.walls.get(news.status.wall.name)
        if (share := news.status.searched - (known.status.searched if known else 0)) > 0:
            self._searched_m2.append((now, share * news.status.wall.area_m2))
            while self._searched_m2[0][0] < now - RATE_WINDOW_S:
                self._searched_m2.popleft()


def _since(old: WallState | None, change: Change) -> Change:
    if old is None:
        return change
    fresh = [detection for detection in change.detections if detection not in old.detections]
    return change._replace(detections=fresh, closed=change.closed and old.status != change.status)
