"""One wall on its way into the survey.

A tile is safe once the results of every block that needs it are committed, so most pixels never touch the
disk. Only a tile that waits long for its neighbours, or waits when memory is short, is spooled.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from edge.daemon.assembly import Assembly, Piece, ReadyBlock
from edge.daemon.receipt import Arrival, Receipt
from edge.engine.search import WallSearch
from edge.survey.journal import Journal
from edge.survey.photos import PhotoTile
from edge.survey.records import StoredWall
from edge.survey.store import Survey
from protocol.detections import Detection
from protocol.status import Patch, WallStatus
from protocol.wall import Pixels


class Searched(NamedTuple):
    ready: ReadyBlock
    candidates: list[Detection]
    patch: Patch
    photo: list[PhotoTile]
    arrived_at: float
    """When the block's last tile arrived."""


@dataclass
class Batch:
    """What a wall has gained since the last commit."""

    blocks: list[tuple[int, list[Detection]]] = field(default_factory=list)
    detections: list[Detection] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    photo: list[PhotoTile] = field(default_factory=list)
    arrival_times: list[float] = field(default_factory=list)
    spent_spool: list[int] = field(default_factory=list)
    spooled: list[Piece] = field(default_factory=list)
    tiles: int = 0
    spooled_px: int = 0
    begun: bool = False
    status: WallStatus | None = None


class Intake:
    """If a commit fails this is ahead of the disk, and must be dropped."""

    def __init__(self, survey: Survey, search: WallSearch, source: str, model: str) -> None:
        self.search = search
        self.receipt = Receipt(search.wall)
        self.status = WallStatus(search.wall)
        """As last committed."""
        self.listed = False
        """Whether the survey has this wall yet."""
        self.held_px = 0
        self.batch = Batch()
        self._survey, self._source, self._model = survey, source, model
        self._journal: Journal | None = None
        self._assembly = Assembly(search.grid.blocks, ())
        self._blocks_stored = 0

    def resume(self, stored: StoredWall) -> list[ReadyBlock]:
        """Carry on from the survey. Returns the blocks that spooled pieces complete."""
        self.status, self._journal = stored.status, Journal(self._survey, stored.key)
        self.listed = True
        searched = self._journal.searched_blocks()
        for number, candidates in searched.items():
            self.search.settle(self.search.grid.blocks[number], candidates)  # stored with its block
        self._blocks_stored = len(searched)
        self._assembly = Assembly(self.search.grid.blocks, searched)
        ready = []
        for rect, fingerprint, spool_id in self._journal.pieces():
            self.receipt.restore(piece := Piece(rect, fingerprint, None, spool_id))
            ready += self._assembly.add(piece)
        return ready

    def fill(self, arrival: Arrival, pixels: Pixels) -> list[ReadyBlock]:
        self.receipt.fill(arrival, pixels)
        ready = []
        for piece in arrival.pieces:
            ready += self._assembly.add(piece)
            self.held_px += piece.cost_px
            if not piece.blocks:
                self._release(piece)
        return ready

    def take(self, result: Searched) -> None:
        block, batch = result.ready.block, self.batch
        batch.blocks.append((block.number, result.candidates))
        batch.detections += self.search.settle(block, result.candidates)
        batch.patches.append(result.patch)
        batch.photo += result.photo
        batch.arrival_times.append(result.arrived_at)
        for piece in result.ready.pieces:
            piece.blocks.remove(block.number)
            if piece.blocks:
                continue
            if piece.spool_id is None:
                self._release(piece)
            else:
                batch.spent_spool.append(piece.spool_id)

    def abandon(self) -> None:
        """Forget all that is not committed."""
        self.receipt.arrivals.clear()
        self.batch, self.held_px = Batch(), 0

    def write(self, spool_before: float, spool_px: int, *, claim_name: bool) -> Batch | None:
        """Write what is new, in the caller's transaction.

        Tiles that wait for neighbours are spooled if they arrived before `spool_before`, and others until
        `spool_px` are. With `claim_name`, even a wall that has nothing yet is listed.
        """
        batch, self.batch = self.batch, Batch()
        pieces = self._safe_pieces(batch, spool_before, spool_px)
        if not (batch.blocks or batch.tiles or (claim_name and self._journal is None)):
            return None
        wall, survey = self.search.wall, self._survey
        if self._journal is None:
            self._journal = Journal(survey, survey.begin_wall(wall, self._source, self._model))
            batch.begun = True
        survey.add_detections(self._journal.key, wall, batch.detections)
        survey.add_patches(self._journal.key, batch.patches)
        survey.add_photo(self._journal.key, batch.photo)
        self._blocks_stored += len(batch.blocks)
        searched = self._blocks_stored / len(self.search.grid.blocks)
        stored_px = self.status.stored_px + sum(piece.rect.area_px for piece in pieces)
        finished = searched == 1 and stored_px == wall.rect.area_px
        batch.status = WallStatus(wall, stored_px, searched, finished)
        if finished:
            survey.finish_wall(self._journal.key, self.receipt.fingerprint)
        else:
            self._write_progress(self._journal, batch, pieces)
            self._journal.set_progress(stored_px, searched)
        return batch

    def _safe_pieces(self, batch: Batch, spool_before: float, spool_px: int) -> list[Piece]:
        """Take tiles, oldest first, up to one that cannot be acknowledged yet."""
        arrivals, pieces = self.receipt.arrivals, []
        while arrivals and arrivals[0].decoded:
            if needed := [piece for piece in arrivals[0].pieces if piece.blocks]:
                due = arrivals[0].arrived_at < spool_before or batch.spooled_px < spool_px
                if not due or not any(map(self._assembly.waits_for_neighbours, needed)):
                    break
                batch.spooled_px += sum(piece.cost_px for piece in needed)
            pieces += arrivals.popleft().pieces
            batch.tiles += 1
        return pieces

    def _write_progress(self, journal: Journal, batch: Batch, pieces: list[Piece]) -> None:
        for number, candidates in batch.blocks:
            journal.add_block(number, candidates)
        journal.unspool(batch.spent_spool)
        for piece in pieces:
            if piece.pixels is None:
                journal.add_piece(piece.rect, piece.fingerprint)
            else:
                piece.spool_id = journal.spool_piece(piece.rect, piece.fingerprint, piece.pixels)
                batch.spooled.append(piece)

    def committed(self, batch: Batch) -> None:
        """Only now can workers read the spool, so only now may its pixels leave memory."""
        self.status, self.listed = batch.status or self.status, True
        for piece in batch.spooled:
            self._release(piece)

    def _release(self, piece: Piece) -> None:
        piece.pixels = None
        self.held_px -= piece.cost_px
