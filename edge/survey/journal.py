"""What the survey keeps of an incomplete wall, so that a daemon can carry on where another stopped."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np

from edge.survey.database import connect, storage_errors
from edge.survey.store import Survey
from protocol.detections import Detection
from protocol.wall import Pixels, Rect

_ADD_PIECE = "INSERT INTO pieces VALUES (NULL, ?, ?, ?, ?, ?, ?)"


class StoredPiece(NamedTuple):
    rect: Rect
    fingerprint: int
    spool_id: int | None


class Journal:
    """Writing needs a `Survey.transaction`."""

    def __init__(self, survey: Survey, key: int) -> None:
        self.key = key
        self._database = survey.database

    def searched_blocks(self) -> dict[int, list[Detection]]:
        rows = self._database.execute("SELECT number, candidates FROM blocks WHERE wall = ?", (self.key,))
        return {number: msgspec.msgpack.decode(packed, type=list[Detection]) for number, packed in rows}

    def pieces(self) -> Iterator[StoredPiece]:
        rows = self._database.execute(
            "SELECT left_px, top_px, right_px, bottom_px, fingerprint, spool.piece "
            "FROM pieces LEFT JOIN spool ON spool.piece = pieces.id WHERE wall = ?",
            (self.key,),
        )
        return (StoredPiece(Rect(*row[:4]), *row[4:]) for row in rows)

    def add_block(self, number: int, candidates: list[Detection]) -> None:
        packed = msgspec.msgpack.encode(candidates)
        self._database.execute("INSERT INTO blocks VALUES (?, ?, ?)", (self.key, number, packed))

    def add_piece(self, rect: Rect, fingerprint: int) -> None:
        """One whose blocks are all searched, so that its pixels need not be kept."""
        self._database.execute(_ADD_PIECE, (self.key, *rect, fingerprint))

    def spool_piece(self, rect: Rect, fingerprint: int, pixels: Pixels) -> int:
        spool_id = self._database.execute(_ADD_PIECE, (self.key, *rect, fingerprint)).lastrowid
        assert spool_id is not None
        # Binding the pixels as a parameter would copy them twice.
        self._database.execute("INSERT INTO spool VALUES (?, zeroblob(?))", (spool_id, pixels.nbytes))
        with self._database.blobopen("spool", "pixels", spool_id) as blob:
            blob.write(np.ascontiguousarray(pixels).data)
        return spool_id

    def unspool(self, spool_ids: Iterable[int]) -> None:
        self._database.executemany("DELETE FROM spool WHERE piece = ?", ((number,) for number in spool_ids))

    def set_progress(self, stored_px: int, searched: float) -> None:
        self._database.execute(
            "UPDATE walls SET stored_px = ?, searched = ? WHERE id = ?", (stored_px, searched, self.key)
        )


class SpoolReader:
    """For a worker thread, which needs a connection of its own. It connects only if it has to."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def read(self, spool_id: int, rect: Rect, part: Rect) -> Pixels:
        """The pixels of `part`, from the piece that was spooled with `rect`."""
        with storage_errors(self._path):
            self._database = self._database or self._resources.enter_context(closing(connect(self._path)))
            with self._database.blobopen("spool", "pixels", spool_id, readonly=True) as blob:
                row_bytes = len(blob) // rect.height
                blob.seek((part.top - rect.top) * row_bytes)
                rows = np.frombuffer(blob.read(part.height * row_bytes), np.uint8)
        return rows.reshape(part.height, rect.width, -1)[:, part.slices_in(rect)[1]]
