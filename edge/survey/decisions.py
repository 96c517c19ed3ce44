"""What the surveyor decided, as a log beside the detector's own answer.

A decision names its wall and a place in millimetres, never a row of `devices`, so it outlasts a new search.
The latest decision on a subject holds, and undoing a step deletes it.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TypeAlias

import msgspec
from msgspec import Struct

from edge.survey.database import storage_errors
from edge.survey.store import Survey
from protocol.errors import WallscanError


class Verdict(Struct, frozen=True, tag="device"):
    wall: str
    id: str
    label: str
    at_mm: tuple[float, float]
    """From the texture's top left."""
    found_mm: tuple[float, float] | None
    """Where the detector had put it. None for a device that was added."""
    kept: bool | None = True
    """False once rejected, and None if it only has a note."""
    note: str = ""


class WallVerdict(Struct, frozen=True, tag="wall"):
    wall: str
    removed: bool = False
    signed: float | None = None
    """The share of the wall that had been searched when it was signed off."""


class Naming(Struct, frozen=True, tag="names"):
    subject: str
    """A room's scan, or the name of a wall that belongs to none."""
    room: str
    storey: str


Decision: TypeAlias = Verdict | WallVerdict | Naming
_DECODER = msgspec.json.Decoder(Decision)


class Decisions:
    """Those that hold now. Reviewing does not need the survey's one writer, so the daemon may run."""

    def __init__(self, survey: Survey, walls: Sequence[str] | None = None) -> None:
        """On all walls, or only on these and on names."""
        self.devices: defaultdict[str, dict[str, Verdict]] = defaultdict(dict)
        """By wall, then by id."""
        self.order: dict[tuple[str, str], int] = {}
        """When each wall's device was last decided on."""
        self.walls: dict[str, WallVerdict] = {}
        self.names: dict[str, Naming] = {}
        only = f"WHERE wall IS NULL OR wall IN ({', '.join('?' * len(walls))})" if walls else ""
        with storage_errors(survey.path):
            query = f"SELECT id, decision FROM decisions {only} ORDER BY id"
            rows = survey.database.execute(query, walls or ()).fetchall()
        for number, text in rows:
            match decision := _decode(survey, text):
                case Verdict():
                    self.devices[decision.wall][decision.id] = decision
                    self.order[decision.wall, decision.id] = number
                case WallVerdict():
                    self.walls[decision.wall] = decision
                case Naming():
                    self.names[decision.subject] = decision
        self.removed = {name for name, verdict in self.walls.items() if verdict.removed}


def record_step(survey: Survey, wall: str, decisions: Sequence[Decision]) -> None:
    """Decisions made at one stroke, while looking at `wall`."""
    made_at = datetime.now(UTC).isoformat(timespec="seconds")
    with survey.transaction():
        step = survey.database.execute("INSERT INTO steps VALUES (NULL, ?, ?)", (wall, made_at)).lastrowid
        rows = (
            (step, None if isinstance(each, Naming) else each.wall, msgspec.json.encode(each).decode())
            for each in decisions
        )
        survey.database.executemany("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", rows)


def undo_step(survey: Survey) -> str:
    """Forget the last step, and return the wall at which it was taken."""
    with survey.transaction():
        last = survey.database.execute("SELECT id, wall FROM steps ORDER BY id DESC LIMIT 1").fetchone()
        if not last:
            raise WallscanError("there is nothing to undo")
        survey.database.execute("DELETE FROM decisions WHERE step = ?", last[:1])
        survey.database.execute("DELETE FROM steps WHERE id = ?", last[:1])
    return last[1]


def _decode(survey: Survey, text: str) -> Decision:
    try:
        return _DECODER.decode(text)
    except msgspec.DecodeError:
        raise WallscanError(f"{survey.path}: the survey's review is damaged") from None
