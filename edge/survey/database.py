"""The survey's tables, and opening a file that holds them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from protocol.errors import WallscanError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Wall")
OWNER_ONLY = 0o600

SCHEMA = f"""
PRAGMA page_size = 8192;
PRAGMA auto_vacuum = INCREMENTAL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE rooms (                       -- one for each station
    scan TEXT PRIMARY KEY,                 -- names the measurements, whatever their file and their pose
    name TEXT NOT NULL UNIQUE,
    details TEXT NOT NULL                  -- JSON: protocol.room.Room, with the pose
);
CREATE TABLE failures (                    -- scans that gave no room
    room TEXT PRIMARY KEY,
    reason TEXT NOT NULL
);
CREATE TABLE walls (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    width_px INTEGER NOT NULL,
    height_px INTEGER NOT NULL,
    mm_per_px REAL NOT NULL,
    bottom_mm REAL,
    ceiling_mm REAL,
    room TEXT REFERENCES rooms,
    details TEXT NOT NULL,                 -- JSON: place (in the station's coordinates), openings, unseen
    source TEXT NOT NULL,                  -- the sender's name for these very pixels
    model TEXT NOT NULL,                   -- digest of the model that searched them
    stored_px INTEGER NOT NULL DEFAULT 0,  -- pixels acknowledged
    searched REAL NOT NULL DEFAULT 0,      -- share searched, from 0 to 1
    fingerprint TEXT                       -- of the pixels; NULL while the wall is incomplete
);
CREATE INDEX walls_by_room ON walls (room);
CREATE TABLE devices (
    wall INTEGER NOT NULL REFERENCES walls ON DELETE CASCADE,
    id TEXT NOT NULL,                      -- the same in whatever order the tiles arrived
    label TEXT NOT NULL,
    score REAL NOT NULL,
    x_px REAL NOT NULL,
    y_px REAL NOT NULL,
    doubtful INTEGER NOT NULL,             -- "check this": shown, but not counted
    PRIMARY KEY (wall, id)
) WITHOUT ROWID;
CREATE TABLE patches (                     -- the parts of a wall's reduced picture
    wall INTEGER NOT NULL REFERENCES walls ON DELETE CASCADE,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    jpeg BLOB NOT NULL
);
CREATE INDEX patches_by_wall ON patches (wall);
CREATE TABLE photos (                      -- the tiles of a wall's photograph, in its own pixels
    wall INTEGER NOT NULL REFERENCES walls ON DELETE CASCADE,
    left_px INTEGER NOT NULL,
    top_px INTEGER NOT NULL,
    right_px INTEGER NOT NULL,
    bottom_px INTEGER NOT NULL,
    jpeg BLOB NOT NULL
);
CREATE INDEX photos_by_wall ON photos (wall);
CREATE TABLE steps (                       -- of the review: what one undo takes back
    id INTEGER PRIMARY KEY,
    wall TEXT NOT NULL,                    -- by name, which outlasts a new search
    made_at TEXT NOT NULL
);
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    step INTEGER NOT NULL REFERENCES steps,
    wall TEXT,                             -- NULL for the names of rooms and storeys
    decision TEXT NOT NULL                 -- JSON: edge.survey.decisions.Decision
);
CREATE INDEX decisions_by_wall ON decisions (wall);
CREATE TABLE archived (                    -- files that `detect --scheduler` need not search again
    path TEXT PRIMARY KEY,
    stamp TEXT NOT NULL                    -- digest of their sizes and times, the model and the options
);
CREATE TABLE blocks (                      -- of incomplete walls: what has been searched
    wall INTEGER NOT NULL REFERENCES walls ON DELETE CASCADE,
    number INTEGER NOT NULL,
    candidates BLOB NOT NULL,
    PRIMARY KEY (wall, number)
) WITHOUT ROWID;
CREATE TABLE pieces (                      -- of incomplete walls: what has been acknowledged
    id INTEGER PRIMARY KEY,
    wall INTEGER NOT NULL REFERENCES walls ON DELETE CASCADE,
    left_px INTEGER NOT NULL,
    top_px INTEGER NOT NULL,
    right_px INTEGER NOT NULL,
    bottom_px INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL
);
CREATE INDEX pieces_by_wall ON pieces (wall);
CREATE TABLE spool (                       -- the pixels of pieces that wait for their neighbours
    piece INTEGER PRIMARY KEY REFERENCES pieces ON DELETE CASCADE,
    pixels BLOB NOT NULL
);
COMMIT;
"""

WRITER_SETTINGS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;  -- a commit returns only once the disk has it
PRAGMA fullfsync = ON;  -- which on macOS takes more than fsync
PRAGMA foreign_keys = ON;
PRAGMA secure_delete = FAST;
PRAGMA journal_size_limit = 67108864;
"""


class StorageError(WallscanError):
    """The survey could not be read or written. What was committed before is whole."""


@contextmanager
def storage_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        reasons = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_IOERR: "the disk is full or failing",
            sqlite3.SQLITE_NOTADB: "not a wallscan survey",
            sqlite3.SQLITE_CORRUPT: "the survey is damaged",
        }
        reason = reasons.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, error)
        raise StorageError(f"{path}: {reason}") from None


def connect(path: Path) -> sqlite3.Connection:
    """To a file that exists. A daemon may be built on one thread and run on another."""
    return sqlite3.connect(
        f"{path.resolve().as_uri()}?mode=rw", uri=True, isolation_level=None, check_same_thread=False
    )


def prepare(database: sqlite3.Connection, path: Path, *, writing: bool) -> None:
    """Refuse what is not a survey before anything is written to it. A writer fills an empty file."""
    database.execute("SELECT 1 FROM sqlite_schema").fetchall()  # rolls back a creation that was cut short
    if writing and not path.stat().st_size:
        database.executescript(SCHEMA)
    if database.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
        raise WallscanError(f"{path}: not a wallscan survey")
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise WallscanError(
            f"{path}: survey format {version} is newer than this wallscan's ({FORMAT_VERSION}): "
            "upgrade wallscan"
        )
    if writing:
        database.executescript(WRITER_SETTINGS)
