"""The walls that are open: what may be opened, and what happens to each tile."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from edge.daemon.assembly import ReadyBlock
from edge.daemon.audience import Audience
from edge.daemon.case import Case
from edge.daemon.intake import Intake, Searched
from edge.daemon.jobs import search_block, tile_pixels
from edge.daemon.peer import Peer
from edge.daemon.receipt import Arrival, Receipt
from edge.daemon.workers import Job, Workers
from edge.engine.detector import Detector
from edge.engine.search import WallSearch
from edge.survey.database import StorageError, storage_errors
from edge.survey.records import StoredWall
from edge.survey.store import NameTakenError, Survey, model_digest
from protocol.errors import WallscanError
from protocol.limits import MAX_OPEN_WALLS
from protocol.messages import RAW_CHANNELS, Finished, Open, Opened, Payload, Ping, Refused, Tile
from protocol.wall import Pixels, Wall

HOLD_PX = 2**25
HOLD_PX_PER_WORKER = 2**23
JOBS_PER_WORKER = 4
TAKEOVER_S = 15.0
"""A sender that has been silent for this long loses its wall to another that asks for it."""
SEARCH_FIRST, DECODE_NEXT = 0, 1
ADVICE = ": give it another name, or send it with --replace"


class Desk:
    def __init__(self, survey: Survey, detector: Detector, workers: Workers, audience: Audience) -> None:
        self.cases: dict[str, Case] = {}
        self.urgent = False
        """Someone is waiting for what the next commit holds."""
        self._survey, self._detector, self._workers = survey, detector, workers
        self._audience = audience
        self._model = model_digest(detector.model)
        self._decoding_px = 0

    @property
    def held_px(self) -> int:
        return sum(case.intake.held_px for case in self.cases.values() if case.intake)

    @property
    def room_px(self) -> int:
        return HOLD_PX + HOLD_PX_PER_WORKER * self._workers.threads - self.held_px - self._decoding_px

    @property
    def busy(self) -> bool:
        return self._workers.backlog >= JOBS_PER_WORKER * self._workers.threads

    @property
    def idle(self) -> bool:
        return not self._workers.backlog

    def recover(self) -> None:
        """Search what an earlier daemon acknowledged but did not get to."""
        for status in self._survey.walls():
            stored = None if status.finished else self._survey.find(status.wall.name)
            if stored and stored.model == self._model:
                case = self._begin(status.wall, stored.source, stored)
                if not case.jobs:
                    self.drop(case)

    def open(self, sender: Peer, request: Open) -> Case | None:
        """None if the sender has had its answer already."""
        wall, settled = self._adopt(request)
        if obstacle := self._obstacle(wall.name):
            sender.send(Refused(obstacle, request.handle, retry=True))
            return None
        stored = self._survey.find(wall.name)
        same = stored is not None and (stored.status.wall, stored.source) == (wall, request.source)
        if settled or (stored and same and stored.status.finished and not wall.room):
            sender.send(Finished(request.handle, list(self._survey.detections(wall.name))))
            return None
        if stored is None or same or stored.empty or request.replace or stored.sharpness_against(wall):
            resumes = (
                stored is not None and same and not stored.status.finished and stored.model == self._model
            )
            case = self._begin(wall, request.source, stored if resumes else None)
            case.claims_name = stored is None or stored.empty
        elif stored.status.wall != wall:
            raise NameTakenError(wall.name, f"another size, scale or height{ADVICE}")
        elif not stored.status.finished:
            raise NameTakenError(wall.name, f"tiles of different pixels or of another file{ADVICE}")
        else:
            case = self._install(Case(Receipt(wall), None))
        case.sender, case.handle = sender, request.handle
        sender.send(Opened(request.handle, case.intake.status.stored_px if case.intake else 0))
        return case

    def admit(self, case: Case, tile: Tile, payload: Payload, arrived_at: float) -> None:
        try:
            arrival = case.receipt.arrive(tile.rect, arrived_at)
            if tile.encoding in RAW_CHANNELS:
                self._fill(case, arrival, tile_pixels(tile, payload))
            else:
                decode, fill = partial(tile_pixels, tile, payload), partial(self._fill, case, arrival)
                self._submit(case, DECODE_NEXT, decode, fill, tile.rect.area_px)
        except WallscanError as error:
            self.refuse(case, error)

    def refuse(self, case: Case, error: Exception) -> None:
        """What was committed stays. The next commit closes the case, and lists the wall as incomplete."""
        reason = str(error) if isinstance(error, WallscanError) else f"a worker crashed: {error!r}"
        case.dismiss(Refused(reason, case.handle, retry=isinstance(error, StorageError)))
        case.dropped = True
        if case.intake:
            case.intake.abandon()

    def drop(self, case: Case) -> None:
        case.dropped = True
        if case.intake:
            case.intake.abandon()
        del self.cases[case.receipt.wall.name]

    def _adopt(self, request: Open) -> tuple[Wall, bool]:
        """The wall as the survey names and places it, and whether the survey has it already."""
        if request.wall.room is None:
            return request.wall, False
        with self._survey.transaction():
            wall, settled, changed, cleared = self._survey.adopt(request.wall, replace=request.replace)
        self._audience.tell_of_rooms(changed, cleared)
        return wall, settled

    def _obstacle(self, name: str) -> str | None:
        """Why the wall cannot be opened just now."""
        case = self.cases.get(name)
        if case is None:
            return f"{MAX_OPEN_WALLS} walls are open already" if len(self.cases) >= MAX_OPEN_WALLS else None
        if rival := case.sender:
            rival.send(Ping())  # fails at once if its process has died
            if not rival.gone and time.monotonic() - rival.heard_at < TAKEOVER_S:
                return f"another sender is sending {name}"
        return None

    def _begin(self, wall: Wall, source: str, resumed: StoredWall | None) -> Case:
        intake = Intake(self._survey, WallSearch(self._detector, wall), source, self._model)
        with storage_errors(self._survey.path):
            ready = intake.resume(resumed) if resumed else []
        case = self._install(Case(intake.receipt, intake))
        self._search(case, intake, ready, time.monotonic())
        return case

    def _install(self, case: Case) -> Case:
        name = case.receipt.wall.name
        if old := self.cases.get(name):
            old.dismiss(Refused(f"another sender has taken over {name}", old.handle, retry=True))
            self.drop(old)
        self.cases[name] = case
        return case

    def _fill(self, case: Case, arrival: Arrival, pixels: Pixels) -> None:
        if case.intake:
            self._search(case, case.intake, case.intake.fill(arrival, pixels), arrival.arrived_at)
            return
        receipt, name = case.receipt, case.receipt.wall.name
        receipt.fill(arrival, pixels)
        receipt.arrivals.clear()
        if receipt.whole:
            stored = self._survey.find(name)
            if stored is None or stored.fingerprint != receipt.fingerprint:
                raise NameTakenError(name, f"different pixels{ADVICE}")
            case.dismiss(Finished(case.handle, list(self._survey.detections(name))))
            self.drop(case)

    def _search(self, case: Case, intake: Intake, ready: list[ReadyBlock], arrived_at: float) -> None:
        for block in ready:
            search = partial(search_block, intake.search, block, self._survey.path, arrived_at)
            self._submit(case, SEARCH_FIRST, search, partial(self._take, intake))

    def _take(self, intake: Intake, result: Searched) -> None:
        intake.take(result)
        self.urgent |= bool(intake.batch.detections) or intake.search.finished

    def _submit(
        self, case: Case, priority: int, work: Callable[[], Any], use: Callable[[Any], None], new_px: int = 0
    ) -> None:
        def on_done(result: object) -> None:
            case.jobs -= 1
            self._decoding_px -= new_px
            if case.dropped:
                return
            if isinstance(result, Exception):
                self.refuse(case, result)
                return
            try:
                use(result)
            except WallscanError as error:
                self.refuse(case, error)

        case.jobs += 1
        self._decoding_px += new_px
        self._workers.submit(Job(priority, lambda: None if case.dropped else work(), on_done))
