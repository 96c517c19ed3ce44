"""The daemon without its socket: sessions, credit, and the order in which tiles are let in."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from edge.daemon.audience import Audience
from edge.daemon.case import Case
from edge.daemon.committer import Committer
from edge.daemon.desk import Desk
from edge.daemon.peer import CREDIT_PX, Peer
from edge.daemon.workers import Workers
from edge.engine.detector import Detector
from edge.survey.database import StorageError
from edge.survey.store import Survey
from protocol.errors import WallscanError, printable
from protocol.limits import MAX_PEERS
from protocol.messages import (
    VERSION,
    Credit,
    End,
    Fail,
    Hello,
    Noted,
    Open,
    Payload,
    Ping,
    ProtocolError,
    Refused,
    Tile,
    Welcome,
    decode_request,
    encode,
)
from protocol.room import Failure
from protocol.session import tile_cost_px

SILENCE_S = 60.0


class _Queued(NamedTuple):
    """A tile that waits for room, or the `End` behind it."""

    sender: Peer
    case: Case
    request: Tile | End
    payload: Payload = b""
    cost_px: int = 0
    arrived_at: float = 0.0


class Hub:
    """Call `receive` with each message, `advance` after messages or workers' results, and `beat` often."""

    def __init__(
        self,
        survey: Survey,
        detector: Detector,
        workers: Workers,
        transmit: Callable[[bytes, bytes], bool],
        report: Callable[[str], None],
    ) -> None:
        self.peers: dict[bytes, Peer] = {}
        self._survey, self._transmit = survey, transmit
        self._audience = Audience(survey)
        self._desk = Desk(survey, detector, workers, self._audience)
        self.committer = Committer(survey, self._desk, self._audience, report)
        self._cases: dict[tuple[Peer, int], Case] = {}
        self._queue: deque[_Queued] = deque()
        self._desk.recover()

    def receive(self, route: bytes, frames: Sequence[Payload]) -> None:
        try:
            request = decode_request(frames[0])
            if len(frames) != (2 if isinstance(request, Tile) else 1):
                raise ProtocolError("a tile has two frames, and every other message has one")
            peer = self.peers.get(route)
            if isinstance(request, Hello):
                self._greet(route, request)
            elif peer is None or peer.gone:
                self.expel(route, "there is no session: say hello first", retry=True)
            else:
                peer.heard_at = time.monotonic()
                if not isinstance(request, Ping):
                    self._serve(peer, request, frames[-1])
        except WallscanError as error:
            self.expel(route, str(error), retry=isinstance(error, StorageError))

    def advance(self) -> None:
        self.admit()
        if time.monotonic() >= self.committer.due_at:
            self.committer.commit()

    def admit(self) -> None:
        """Take in queued tiles while there is room, and give their senders the credit back."""
        room_px = self._desk.room_px
        while self._queue and room_px > 0 and not self._desk.busy:
            sender, case, request, payload, cost_px, arrived_at = self._queue.popleft()
            sender.owed_px += cost_px
            if isinstance(request, End):
                case.ended = True
            elif case.sender is sender:
                self._desk.admit(case, request, payload, arrived_at)
                room_px -= cost_px
        for peer in self.peers.values():
            if peer.owed_px >= CREDIT_PX // 4:
                peer.session.credit_px += peer.owed_px
                peer.send(Credit(peer.owed_px))
                peer.owed_px = 0

    @property
    def due_at(self) -> float:
        """When `advance` has work to do even if nothing happens."""
        can_admit = self._queue and not self._desk.busy and self._desk.room_px > 0
        return 0.0 if can_admit else self.committer.due_at

    def beat(self) -> None:
        """Show every peer that the daemon lives, and forget those that do not."""
        for route, peer in list(self.peers.items()):
            peer.send(Ping())
            if peer.gone or time.monotonic() - peer.heard_at > SILENCE_S:
                self.expel(route, "the session has lapsed", retry=True)
        self._cases = {key: case for key, case in self._cases.items() if case.sender}

    def expel(self, route: bytes, reason: str, *, retry: bool = False) -> None:
        self._transmit(route, encode(Refused(reason, retry=retry)))
        if peer := self.peers.pop(route, None):
            peer.gone = True
            self._audience.leave(peer)
            self._queue = deque(queued for queued in self._queue if queued.sender is not peer)
            for case in self._desk.cases.values():
                if case.sender is peer:
                    case.sender = None

    def _greet(self, route: bytes, hello: Hello) -> None:
        if route in self.peers:
            raise ProtocolError("hello came twice")
        for old_route in [old for old, peer in self.peers.items() if peer.hello.client == hello.client]:
            self.expel(old_route, "the same client has connected again", retry=True)
        if len(self.peers) >= MAX_PEERS:
            self.expel(route, f"{MAX_PEERS} senders and monitors are connected already", retry=True)
            return
        peer = self.peers[route] = Peer(hello, partial(self._transmit, route), time.monotonic())
        peer.send(Welcome(VERSION, printable(self._survey.path.name), CREDIT_PX))
        if hello.role == "monitor":
            self._audience.join(peer, self._desk.cases)

    def _serve(self, sender: Peer, request: Open | Tile | End | Fail, payload: Payload) -> None:
        if sender.hello.role != "sender":
            raise ProtocolError("a monitor may only ping")
        if isinstance(request, Fail):
            self._note(sender, Failure(request.room, request.reason))
            return
        try:
            if isinstance(request, Tile):
                self._queue_tile(sender, request, payload)
            elif isinstance(request, Open):
                sender.session.open(request)
                if case := self._desk.open(sender, request):
                    self._cases[sender, request.handle] = case
                else:
                    sender.session.close(request.handle)
            elif sender.session.end(request):
                self._queue.append(_Queued(sender, self._cases[sender, request.handle], request))
        except ProtocolError:
            raise
        except WallscanError as error:
            if case := self._cases.get((sender, request.handle)):
                self._desk.refuse(case, error)
            else:
                sender.session.close(request.handle)
                sender.send(Refused(str(error), request.handle, retry=isinstance(error, StorageError)))

    def _note(self, sender: Peer, failure: Failure) -> None:
        with self._survey.transaction():
            is_news = self._survey.rooms.note(failure)
        self._audience.tell_of_rooms([], [failure] if is_news else [])
        sender.send(Noted())

    def _queue_tile(self, sender: Peer, tile: Tile, payload: Payload) -> None:
        cost_px = tile_cost_px(tile.rect, len(payload))
        sender.session.spend(cost_px)
        sender.owed_px += cost_px  # at once, unless the tile is queued
        if sender.session.tile(tile, len(payload)):
            sender.owed_px -= cost_px
            case = self._cases[sender, tile.handle]
            self._queue.append(_Queued(sender, case, tile, payload, cost_px, time.monotonic()))
