"""Reading and writing a survey's walls and devices."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec
from filelock import FileLock, Timeout

from edge.files import replacing, require_writable
from edge.model.file import Model
from edge.survey.database import OWNER_ONLY, StorageError, connect, prepare, storage_errors
from edge.survey.findings import Findings
from edge.survey.photos import PhotoTile
from edge.survey.records import Adoption, StoredWall, WallDetails, sighting_id
from edge.survey.rooms import Rooms, decode_room
from protocol.detections import Detection, Detections
from protocol.errors import WallscanError
from protocol.room import Failure
from protocol.status import Patch, WallStatus
from protocol.wall import Pixels, Wall

WALL_COLUMNS = "name, width_px, height_px, mm_per_px, bottom_mm, ceiling_mm, details"
AS_SHARP = 0.98


class NameTakenError(WallscanError):
    def __init__(self, name: str, difference: str = "different pixels") -> None:
        super().__init__(f"the survey already has a wall named {name}, with {difference}")


def dated_path(folder: Path = Path()) -> Path:
    """A name for a new survey, which no file in `folder` has."""
    stem = datetime.now().strftime("survey-%Y-%m-%d-%H%M")
    paths = (folder / (f"{stem}-{n}.sqlite" if n > 1 else f"{stem}.sqlite") for n in count(1))
    return next(path for path in paths if not path.exists())


def model_digest(model: Model) -> str:
    """Changes with the model's threshold and prior too."""
    return hashlib.sha256(msgspec.json.encode([model.manifest, model.forests_digest])).hexdigest()[:16]


class Survey:
    """An open survey. Any number may read it while one, which creates it if need be, is `writing`."""

    def __init__(self, path: Path, *, writing: bool = False) -> None:
        self.path = path
        with ExitStack() as resources, storage_errors(path):
            if writing:
                resources.enter_context(_sole_writer(path))
            elif not path.is_file():
                raise WallscanError(f"{path}: no such survey")
            self.database = connect(path)
            resources.callback(self.database.close)
            prepare(self.database, path, writing=writing)
            self.rooms = Rooms(self.database)
            if writing:
                resources.callback(self._shrink)
            self._resources = resources.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._resources.close()

    def walls(self) -> list[WallStatus]:
        """Finished or not, in the order in which they were begun."""
        return [stored.status for stored in self._stored_walls("ORDER BY id")]

    def find(self, name: str) -> StoredWall | None:
        return next(self._stored_walls("WHERE name = ?", name), None)

    def detections(self, name: str) -> Detections:
        """With the doubtful ones, strongest first."""
        rows = self._rows_of(name, "label, score, x_px, y_px, doubtful", "devices")
        return Detections.merge([Detections.of(map(Detection._make, rows))])

    def patches(self, name: str) -> list[Patch]:
        return [Patch(*row) for row in self._rows_of(name, "x, y, jpeg", "patches")]

    def record_wall(self, wall: Wall, pixels: Pixels, detections: Detections, model: Model) -> None:
        self.record(Findings.of(wall, pixels, detections), model)

    def record(self, findings: Findings, model: Model) -> None:
        """Store a wall that was searched whole. Only the same pixels may take the place of a namesake.

        So may the same wall of the same scan, if it is sharper or was searched by another model.
        """
        wall, detections, patch, photo, pixel_hash = findings
        with self.transaction():
            wall, settled, _, _ = self.adopt(wall)
            stored = self.find(wall.name)
            if stored and (sharpness := stored.sharpness_against(wall)):
                if settled and (stored.model == model_digest(model) or sharpness > 1 / AS_SHARP):
                    return
            elif stored and stored.fingerprint is None and not stored.empty:
                raise NameTakenError(wall.name, "some of its tiles: finish it with `wallscan send`")
            elif stored and stored.fingerprint not in (None, pixel_hash):
                raise NameTakenError(wall.name)
            key = self.begin_wall(wall, stored.source if stored else "", model_digest(model))
            self.add_detections(key, wall, detections)
            self.add_patches(key, [patch])
            self.add_photo(key, photo)
            self.finish_wall(key, pixel_hash)

    def record_failure(self, failure: Failure) -> None:
        with self.transaction():
            self.rooms.note(failure)

    def copy_to(self, path: Path) -> None:
        """A whole copy of one moment, even while a daemon writes."""
        with replacing(path) as draft, storage_errors(path):
            draft.touch(OWNER_ONLY)
            self.database.execute("VACUUM INTO ?", (str(draft.resolve()),))
            with draft.open("r+b") as file:
                os.fsync(file.fileno())

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's changes are on disk when it ends, or none of them. The methods below need it."""
        with storage_errors(self.path), self.database:
            self.database.execute("BEGIN IMMEDIATE")
            yield

    def adopt(self, wall: Wall, *, replace: bool = False) -> Adoption:
        """Take in a scanned wall's room, or move it if the survey knows the scan."""
        if wall.room is None:
            return Adoption(wall, False, [], [])
        known, all_clear = self.rooms.find(wall.room.scan), Failure(wall.room.name, "")
        stored = self.find(wall.in_room(known).name) if known and not replace else None
        settled = bool(stored and stored.status.finished and (stored.sharpness_against(wall) or 0) > AS_SHARP)
        room = self.rooms.store(wall.room, pose_only=settled)
        cleared = [all_clear] if self.rooms.note(all_clear) else []
        return Adoption(wall.in_room(room), settled, [room] if known and room != known else [], cleared)

    def begin_wall(self, wall: Wall, source: str, model: str) -> int:
        """Make an empty wall, in the place of any namesake, and return its key."""
        old = self.database.execute("DELETE FROM walls WHERE name = ? RETURNING id", (wall.name,)).fetchone()
        measures = wall.width_px, wall.height_px, wall.mm_per_px, wall.bottom_mm, wall.ceiling_mm
        details = msgspec.json.encode(WallDetails(wall.place, wall.openings, wall.unseen)).decode()
        values = old and old[0], wall.name, *measures, details, wall.room and wall.room.scan, source, model
        return self.database.execute(
            f"INSERT INTO walls (id, {WALL_COLUMNS}, room, source, model) "
            f"VALUES ({', '.join('?' * len(values))}) RETURNING id",
            values,
        ).fetchone()[0]

    def add_detections(self, key: int, wall: Wall, detections: Iterable[Detection]) -> None:
        rows = ((key, sighting_id(wall, detection), *detection) for detection in detections)
        self.database.executemany("INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def add_patches(self, key: int, patches: Iterable[Patch]) -> None:
        rows = ((key, patch.left, patch.top, patch.jpeg) for patch in patches)
        self.database.executemany("INSERT INTO patches VALUES (?, ?, ?, ?)", rows)

    def add_photo(self, key: int, tiles: Iterable[PhotoTile]) -> None:
        rows = ((key, *tile.rect, tile.jpeg) for tile in tiles)
        self.database.executemany("INSERT INTO photos VALUES (?, ?, ?, ?, ?, ?)", rows)

    def finish_wall(self, key: int, pixel_hash: int) -> None:
        self.database.execute(
            "UPDATE walls SET stored_px = width_px * height_px, searched = 1, fingerprint = ? WHERE id = ?",
            (f"{pixel_hash:016x}", key),
        )
        self.database.execute("DELETE FROM blocks WHERE wall = ?", (key,))
        self.database.execute("DELETE FROM pieces WHERE wall = ?", (key,))

    def _rows_of(self, name: str, columns: str, table: str) -> list[Any]:
        query = f"SELECT {columns} FROM {table} WHERE wall = (SELECT id FROM walls WHERE name = ?)"
        with storage_errors(self.path):
            return self.database.execute(query, (name,)).fetchall()

    def _stored_walls(self, clause: str, *values: str) -> Iterator[StoredWall]:
        room = "(SELECT details FROM rooms WHERE scan = room)"
        columns = f"id, {WALL_COLUMNS}, {room}, source, model, stored_px, searched, fingerprint"
        with storage_errors(self.path):
            rows = self.database.execute(f"SELECT {columns} FROM walls {clause}", values).fetchall()
        for key, *measures, details, room_details, source, model, stored_px, searched, pixel_hash in rows:
            more = msgspec.structs.asdict(msgspec.json.decode(details, type=WallDetails))
            more["room"] = room_details and decode_room(room_details)
            wall = Wall(*measures, **more)
            status = WallStatus(wall, stored_px, searched, finished=pixel_hash is not None)
            yield StoredWall(key, status, source, model, pixel_hash and int(pixel_hash, 16))

    def _shrink(self) -> None:
        """Hand back the room that spooled tiles took. On a full disk that has to wait."""
        with suppress(StorageError), storage_errors(self.path):
            self.database.executescript("PRAGMA incremental_vacuum")


@contextmanager
def _sole_writer(path: Path) -> Iterator[None]:
    require_writable(path)
    lock = FileLock(f"{path.resolve()}-lock", timeout=0, mode=OWNER_ONLY, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise WallscanError(f"{path} is in use by another wallscan") from None
    try:
        if not path.exists():
            path.touch(OWNER_ONLY)  # SQLite gives its journal the same permissions
        yield
    finally:
        lock.release()
