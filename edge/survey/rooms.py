"""A survey's rooms, which alone know where their stations stand, and the scans that gave none."""

import sqlite3
from dataclasses import replace

import msgspec

from protocol.limits import MAX_FAILURES
from protocol.room import Failure, Room, free_name


class Rooms:
    """Writing needs a `Survey.transaction`."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def all(self) -> list[Room]:
        """In the order in which they came."""
        return [
            decode_room(row) for (row,) in self._database.execute("SELECT details FROM rooms ORDER BY rowid")
        ]

    def find(self, scan: str) -> Room | None:
        row = self._database.execute("SELECT details FROM rooms WHERE scan = ?", (scan,)).fetchone()
        return row and decode_room(row[0])

    def name_for(self, room: Room) -> str:
        """A scan keeps the name under which it first came."""
        known = self.find(room.scan)
        taken = (name for (name,) in self._database.execute("SELECT name FROM rooms"))
        return known.name if known else free_name(room.name, taken)

    def store(self, room: Room, *, pose_only: bool) -> Room:
        """Returns it as stored. The scan from site, sent again, does not undo the evening's registration."""
        known = self.find(room.scan)
        placed = known if known and known.frame and not room.frame else room
        base = known if known and pose_only else room
        room = replace(base, name=self.name_for(room), pose=placed.pose, frame=placed.frame)
        if room != known:
            self._database.execute(
                "INSERT INTO rooms VALUES (?, ?, ?) "
                "ON CONFLICT (scan) DO UPDATE SET details = excluded.details",
                (room.scan, room.name, msgspec.json.encode(room).decode()),
            )
        return room

    def failures(self) -> list[Failure]:
        return [Failure(*row) for row in self._database.execute("SELECT * FROM failures ORDER BY rowid")]

    def note(self, failure: Failure) -> bool:
        """An empty reason clears a failure. Returns whether there is any news in it."""
        cleared = self._database.execute("DELETE FROM failures WHERE room = ?", (failure.room,)).rowcount
        if failure.reason:
            self._database.execute("INSERT INTO failures VALUES (?, ?)", failure)
            self._database.execute(
                "DELETE FROM failures WHERE rowid NOT IN "
                "(SELECT rowid FROM failures ORDER BY rowid DESC LIMIT ?)",
                (MAX_FAILURES,),
            )
        return bool(cleared or failure.reason)


def decode_room(details: str) -> Room:
    return msgspec.json.decode(details, type=Room)
