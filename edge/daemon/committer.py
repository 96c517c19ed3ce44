"""Makes progress durable, and only then tells anyone of it."""

import math
import time
from collections.abc import Callable

from msgspec.structs import replace

from edge.daemon.audience import Audience
from edge.daemon.case import Case
from edge.daemon.desk import Desk
from edge.daemon.intake import Batch, Intake
from edge.survey.database import StorageError
from edge.survey.store import Survey
from protocol.messages import Ack, Finished, Found, Refused, WallNews

COMMIT_S = 0.1
"""How long progress may wait if no detection waits with it."""
REST_PER_COMMIT = 4
"""After a commit, the next waits this many times as long as it took: a slow disk gets larger batches."""
SPOOL_AFTER_S = 2.0
SPOOL_ABOVE_PX = 3 * 2**23
SPOOL_STEP_PX = 2**22


class Committer:
    def __init__(self, survey: Survey, desk: Desk, audience: Audience, report: Callable[[str], None]) -> None:
        self._survey, self._desk, self._audience, self._report = survey, desk, audience, report
        self._committed_at = self._rest_s = 0.0

    @property
    def due_at(self) -> float:
        if not self._desk.cases:
            return math.inf
        urgent = self._desk.urgent or self._desk.held_px > SPOOL_ABOVE_PX
        if urgent and self._desk.idle:
            return self._committed_at  # waiting would add nothing to the batch
        return self._committed_at + (self._rest_s if urgent else COMMIT_S)

    def commit(self) -> None:
        started_at = time.monotonic()
        self._desk.urgent = False
        spooled = False
        try:
            batches = self._write(started_at)
            spooled = any(batch.spooled for batch in batches.values())
            self._announce(batches)
        except StorageError as error:
            self._start_over(error)
        self._committed_at = time.monotonic()
        rest_s = min(max(REST_PER_COMMIT * (self._committed_at - started_at), 0.001), COMMIT_S)
        self._rest_s = 0.0 if spooled else rest_s

    def _write(self, now: float) -> dict[Case, Batch]:
        spool_px = SPOOL_STEP_PX if self._desk.held_px > SPOOL_ABOVE_PX else 0
        batches = {}
        with self._survey.transaction():
            for case in self._desk.cases.values():
                spool_before = math.inf if case.idle else now - SPOOL_AFTER_S
                intake = case.intake
                if intake and (batch := intake.write(spool_before, spool_px, claim_name=case.claims_name)):
                    batches[case] = batch
                    spool_px -= batch.spooled_px
        return batches

    def _announce(self, batches: dict[Case, Batch]) -> None:
        news = []
        for case in list(self._desk.cases.values()):
            intake, batch = case.intake, batches.get(case)
            if intake and batch:
                intake.committed(batch)
                self._acknowledge(case, intake, batch)
            closes = case.idle or (intake is not None and intake.status.finished)
            if intake and (batch or (closes and intake.listed)):
                batch = batch or Batch()
                status = replace(intake.status, arriving=not closes)
                news.append(WallNews(status, batch.detections, batch.patches, batch.begun))
            if closes:
                self._close(case)
        now = time.monotonic()
        latencies_ms = [1000 * (now - at) for batch in batches.values() for at in batch.arrival_times]
        if any(batch.tiles for batch in batches.values()):
            self._audience.problem = None
        if news:
            self._audience.tell(news, latencies_ms)

    def _acknowledge(self, case: Case, intake: Intake, batch: Batch) -> None:
        case.acknowledged += batch.tiles
        if case.sender and batch.detections:
            case.sender.send(Found(case.handle, batch.detections))
        if case.sender and batch.tiles:
            case.sender.send(Ack(case.handle, case.acknowledged, intake.status.stored_px))

    def _close(self, case: Case) -> None:
        wall = case.receipt.wall
        if case.intake and case.intake.status.finished:
            case.dismiss(Finished(case.handle, list(self._survey.detections(wall.name))))
        else:
            lacks = case.intake.status.shortfall if case.intake else "too little to compare with the survey"
            case.dismiss(Refused(f"incomplete: {lacks}", case.handle))
        self._desk.drop(case)

    def _start_over(self, error: StorageError) -> None:
        """Memory is now ahead of the disk. Senders open their walls again, as they would after a crash."""
        problem = f"{error}. Nothing more is acknowledged until that is put right"
        if problem != self._audience.problem:
            self._report(problem)
        self._audience.problem = problem
        news = []
        for case in list(self._desk.cases.values()):
            case.dismiss(Refused(problem, case.handle, retry=True))
            self._desk.drop(case)
            if case.intake and case.intake.listed:
                news.append(WallNews(case.intake.status))
        self._audience.tell(news, [])
