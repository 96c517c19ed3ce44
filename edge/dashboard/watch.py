"""Follows a daemon, on a screen or as lines."""

import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.live import Live

from edge.dashboard.board import Board, Change
from edge.dashboard.screen import draw
from edge.dashboard.words import change_lines, room_line
from protocol.errors import WallscanError, printable
from protocol.feed import Feed

FRAME_S = 0.4
MAX_DRAWING_SHARE = 0.1
"""Of a core. A survey of thousands of walls is drawn less often."""
QUIET_WAIT_S = 1.0


class Watch:
    """Waits `patience_s` for a first answer from the daemon. After that it never gives up."""

    def __init__(
        self, feed: Feed, patience_s: float, until: Callable[[Board], bool] = lambda _: False
    ) -> None:
        self.board = Board()
        self._feed, self._patience_s, self._until = feed, patience_s, until
        self._verdicts: list[str] = []
        self._judged_version = 0

    def show(self, console: Console, caption: Callable[[], str] = str) -> None:
        """Redraws only for news or a new size, since drawing is nearly all that a monitor costs."""
        link, drawn, due_at = self._feed.link, None, 0.0
        with Live(console=console, screen=True, auto_refresh=False) as live:
            for _ in self._frames():
                state = console.size, link.connected, link.problem, self.board.version, caption()
                if state != drawn and (now := time.monotonic()) >= due_at:
                    before_s = time.thread_time()
                    live.update(draw(self.board, self._feed, *console.size, state[-1]), refresh=True)
                    drawn, due_at = state, now + (time.thread_time() - before_s) / MAX_DRAWING_SHARE

    def print_lines(self) -> None:
        link, said, linked_at = self._feed.link, "", time.monotonic()
        for changes in self._frames(frame_s=0.05):
            if link.connected:
                linked_at = time.monotonic()
                state = self.board.problem or f"Watching {self._feed.survey} at {link.address}"
            else:
                state = f"Waiting: {link.problem}" if time.monotonic() - linked_at > QUIET_WAIT_S else said
            lines = [printable(state)] if state != said else []
            said = state
            lines += [line for change in changes for line in change_lines(change)]
            if lines := lines + self._new_verdicts():
                print(*lines, sep="\n", flush=True)

    def _new_verdicts(self) -> list[str]:
        if self._judged_version == self.board.version:
            return []
        old, self._judged_version = self._verdicts, self.board.version
        self._verdicts = [
            room_line(room) for room in self.board.rooms if room.verdict not in ("searching", "incomplete")
        ]
        return [line for line in self._verdicts if line not in old]

    def _frames(self, frame_s: float = FRAME_S) -> Iterator[list[Change]]:
        link, started_at = self._feed.link, time.monotonic()
        yield []
        while not self._until(self.board):
            changes, frame_at = [], time.monotonic() + frame_s
            while (wait_s := frame_at - time.monotonic()) > 0:
                if message := self._feed.receive(wait_s):
                    changes += self.board.apply(message)
            if link.turned_away or (self._feed.survey is None and frame_at - started_at > self._patience_s):
                raise WallscanError(link.problem)
            yield changes
