"""Keeps monitors up to date."""

from collections.abc import Collection

from msgspec.structs import replace

from edge.daemon.peer import Peer
from edge.survey import Survey
from protocol.messages import Event, Snapshot, WallNews, encode
from protocol.room import Failure, Room


class Audience:
    """Events tell only what is committed, so the survey is always the snapshot that they follow."""

    def __init__(self, survey: Survey) -> None:
        self.problem: str | None = None
        self._survey = survey
        self._monitors: set[Peer] = set()
        self._number = 0

    def join(self, monitor: Peer, arriving: Collection[str]) -> None:
        walls = self._survey.walls()
        begun = [status.wall.name for status in walls if status.searched]
        pictured = {*arriving, *begun[-1:]}
        news = [
            WallNews(
                replace(status, arriving=status.wall.name in arriving and not status.finished),
                list(self._survey.detections(status.wall.name)),
                self._survey.patches(status.wall.name) if status.wall.name in pictured else [],
            )
            for status in walls
        ]
        monitor.send(Snapshot(self._number, news, self.problem, self._survey.rooms.failures()))
        self._monitors.add(monitor)

    def leave(self, monitor: Peer) -> None:
        self._monitors.discard(monitor)

    def tell(self, news: list[WallNews], latencies_ms: list[float]) -> None:
        self._publish(Event(self._number + 1, news, latencies_ms, self.problem))

    def tell_of_rooms(self, changed: list[Room], failures: list[Failure]) -> None:
        if changed or failures:
            self._publish(Event(self._number + 1, [], [], self.problem, failures, changed))

    def _publish(self, news: Event) -> None:
        self._number, event = news.number, encode(news)
        for monitor in self._monitors:
            monitor.send(event)
