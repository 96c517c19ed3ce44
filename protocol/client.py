"""Sends walls to a daemon, and carries on by itself when the link or the daemon fails."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import NamedTuple, Self

from protocol.address import DEFAULT_ADDRESS
from protocol.detections import Detections
from protocol.errors import WallscanError, printable
from protocol.limits import (
    MAX_FRAME_BYTES,
    MAX_NAME_CHARS,
    MAX_REASON_CHARS,
    MAX_WALLS_PER_SENDER,
    check_wall,
)
from protocol.link import RETRY_S, Link
from protocol.messages import (
    Ack,
    Credit,
    End,
    Fail,
    Finished,
    Found,
    Noted,
    Open,
    Opened,
    Refused,
    Reply,
    Tile,
    Welcome,
)
from protocol.room import Failure
from protocol.session import tile_cost_px
from protocol.upload import DEFAULT_TILE_PX, TileData, Upload
from protocol.wall import Pixels, Wall

PATIENCE_S = 60.0
QUIET_WAIT_S = 1.0
"""A wait shorter than this is not worth a word."""
WALLS_AHEAD = 2
"""Walls opened before their turn, so that no tile waits for an `Opened`."""


class Outcome(NamedTuple):
    wall: Wall
    detections: Detections
    """With the doubtful ones. Empty after an error."""
    error: str | None = None


@dataclass(eq=False)
class _Transfer:
    upload: Upload
    open_at: float = 0.0
    """When to send `Open`; infinite once it is sent."""
    tiles: Iterator[tuple[int, TileData]] | None = None
    ended: bool = False
    skipped: int = 0
    """Tiles that earlier sessions got acknowledged."""
    acknowledged: int = 0
    stored_px: int = 0
    error: str | None = None
    """Why its tiles ran out early. It stays open, and counts as such, until the daemon closes it."""

    def reopen(self, at: float) -> None:
        self.open_at, self.tiles, self.ended = at, None, False

    def resume(self, stored_px: int) -> None:
        if stored_px < self.stored_px:  # the daemon has come back with another survey
            self.acknowledged = self.stored_px = 0
        self.skipped = self.acknowledged
        self.tiles = self._remaining_tiles()

    def _remaining_tiles(self) -> Iterator[tuple[int, TileData]]:
        yield from enumerate(islice(self.upload.tiles(), self.skipped, None))


class Client:
    """`on_wait` hears what the client is waiting for; after `patience_s` without progress it gives up."""

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        keys: Path | None = None,
        patience_s: float = PATIENCE_S,
        on_wait: Callable[[str], object] | None = None,
        on_found: Callable[[Wall, Detections], object] | None = None,
    ) -> None:
        self._link = Link(address, "sender", keys)
        self._patience_s, self._on_wait, self._on_found = patience_s, on_wait, on_found
        self._handles = count()
        self._transfers: dict[int, _Transfer] = {}
        self._outcomes: list[Outcome] = []
        self._credit_px = 0
        self._made_progress()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._link.close()

    def send(self, wall: Wall, pixels: Pixels, tile_px: int = DEFAULT_TILE_PX) -> Detections:
        """Send one wall and return its detections, once they are safe in the survey."""
        (outcome,) = self.send_all([Upload.of(wall, pixels, tile_px)])
        if outcome.error:
            raise WallscanError(f"{wall.name}: {outcome.error}")
        return outcome.detections

    def send_all(self, uploads: Iterable[Upload]) -> Iterator[Outcome]:
        """One outcome a wall, in the order in which they finish. A bad wall does not stop the others."""
        waiting = iter(uploads)
        self._made_progress()
        try:
            while True:
                while self._has_room() and (upload := next(waiting, None)):
                    self._add(upload)
                if not self._transfers and not self._outcomes:
                    return
                busy = self._link.connected and self._send_what_is_due()
                timeout_s = 0.0 if busy or self._outcomes else 0.1
                while reply := self._link.receive(timeout_s):
                    self._take(reply)
                    timeout_s = 0.0
                while self._outcomes:
                    yield self._outcomes.pop(0)
                if self._transfers and not self._link.connected:
                    self._wait(self._link.problem, hopeless=self._link.turned_away)
        finally:
            self._outcomes.clear()
            if self._transfers:
                self._transfers.clear()
                self._link.reset(self._link.problem)

    def report(self, failure: Failure) -> None:
        """Tell the daemon, and so its monitors, that a scan gave no room. An empty reason takes that back."""
        request = Fail(printable(failure.room)[:MAX_NAME_CHARS], printable(failure.reason)[:MAX_REASON_CHARS])
        self._made_progress()
        if self._link.connected:
            self._link.send(request)
        while not isinstance(reply := self._link.receive(0.1), Noted):
            if reply:
                self._take(reply)
            if isinstance(reply, Welcome):
                self._link.send(request)
            elif not self._link.connected:
                self._wait(self._link.problem, hopeless=self._link.turned_away)

    def idle(self, seconds: float) -> None:
        """Keep the session alive while there is nothing to send."""
        until = time.monotonic() + seconds
        while (left_s := until - time.monotonic()) > 0:
            if reply := self._link.receive(left_s):
                self._take(reply)

    def _has_room(self) -> bool:
        unsent = sum(not transfer.ended for transfer in self._transfers.values())
        return unsent <= WALLS_AHEAD and len(self._transfers) < MAX_WALLS_PER_SENDER // 2

    def _add(self, upload: Upload) -> None:
        try:
            check_wall(upload.wall)
            upload.wall.name.encode()
        except (WallscanError, UnicodeEncodeError) as error:
            self._outcomes.append(Outcome(upload.wall, Detections.of(), str(error)))
        else:
            self._transfers[next(self._handles)] = _Transfer(upload)

    def _send_what_is_due(self) -> bool:
        """Whether there may be more to send at once."""
        now = time.monotonic()
        for handle in [handle for handle, transfer in self._transfers.items() if transfer.open_at <= now]:
            transfer = self._transfers.pop(handle)
            transfer.open_at, upload, handle = math.inf, transfer.upload, next(self._handles)
            self._transfers[handle] = transfer
            self._link.send(Open(handle, upload.wall, upload.source, upload.replace))
        for handle, transfer in self._transfers.items():
            if transfer.tiles is not None:
                try:
                    ended = self._send_tiles(handle, transfer.tiles)
                except WallscanError as error:
                    transfer.error, ended = str(error), True
                if ended:
                    self._link.send(End(handle))
                    transfer.tiles, transfer.ended = None, True
                return ended or self._credit_px > 0
        return False

    def _send_tiles(self, handle: int, tiles: Iterator[tuple[int, TileData]]) -> bool:
        """As far as the credit goes. Whether those were the last."""
        pause_at = time.monotonic() + 0.05  # a slow source must not hold up detections and pings
        while self._credit_px > 0 and time.monotonic() < pause_at:
            if (numbered := next(tiles, None)) is None:
                return True
            number, (rect, encoding, payload) = numbered
            size = memoryview(payload).nbytes
            if size > MAX_FRAME_BYTES:
                raise WallscanError(f"a tile of {size:,} bytes is past the limit of {MAX_FRAME_BYTES:,}")
            self._credit_px -= tile_cost_px(rect, size)
            self._link.send(Tile(handle, number, rect, encoding), payload)
        return False

    def _take(self, reply: Reply) -> None:
        match reply:
            case Welcome():
                self._credit_px = reply.credit_px
                for transfer in self._transfers.values():
                    transfer.reopen(0.0)
            case Credit():
                self._credit_px += reply.credit_px
            case Opened() | Ack() | Found() | Finished() | Refused() if reply.handle in self._transfers:
                self._follow(reply.handle, self._transfers[reply.handle], reply)

    def _follow(self, handle: int, transfer: _Transfer, reply: Reply) -> None:
        match reply:
            case Opened():
                transfer.resume(reply.stored_px)
            case Ack():
                transfer.acknowledged, transfer.stored_px = transfer.skipped + reply.tiles, reply.stored_px
                self._made_progress()
            case Found() if self._on_found:
                self._on_found(transfer.upload.wall, Detections.of(reply.detections))
            case Finished():
                self._conclude(handle, Detections.of(reply.detections))
                self._made_progress()
            case Refused(retry=True):
                transfer.reopen(time.monotonic() + RETRY_S)
                self._wait(reply.reason)
            case Refused():
                self._conclude(handle, Detections.of(), transfer.error or reply.reason)

    def _conclude(self, handle: int, detections: Detections, error: str | None = None) -> None:
        self._outcomes.append(Outcome(self._transfers.pop(handle).upload.wall, detections, error))

    def _made_progress(self) -> None:
        self._waiting_since: float | None = None
        self._announced: str | None = None

    def _wait(self, problem: str, *, hopeless: bool = False) -> None:
        now = time.monotonic()
        self._waiting_since = self._waiting_since or now
        if hopeless and self._patience_s < math.inf:
            raise WallscanError(problem)
        if now - self._waiting_since > self._patience_s:
            raise WallscanError(f"gave up after {self._patience_s:g} s: {problem}")
        if self._on_wait and now - self._waiting_since > QUIET_WAIT_S and problem != self._announced:
            self._announced = problem
            self._on_wait(problem)
