"""What the page can ask for, and the decisions that each request comes to."""

import secrets
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct
from msgspec.structs import replace

from edge.review.building import Device, ReviewedWall
from edge.review.reading import naming_subject
from edge.survey.decisions import Decision, Naming, Verdict, WallVerdict
from protocol.errors import WallscanError, printable
from protocol.limits import MAX_NAME_CHARS

MAX_LABEL_CHARS = 60
MAX_NOTE_CHARS = 500

Name: TypeAlias = Annotated[str, Meta(max_length=MAX_NAME_CHARS)]
Label: TypeAlias = Annotated[str, Meta(max_length=MAX_LABEL_CHARS)]
Note: TypeAlias = Annotated[str, Meta(max_length=MAX_NOTE_CHARS)]


class _Step(Struct, tag_field="do", forbid_unknown_fields=True):
    wall: str


class Change(_Step, tag="change"):
    """What is left out stays as it is. Moving or relabelling a device also keeps it."""

    id: str
    kept: bool | None = None
    label: Label | None = None
    at_mm: tuple[float, float] | None = None
    note: Note | None = None

    def decisions(self, wall: ReviewedWall) -> list[Decision]:
        entry = next((entry for entry in wall.entries if entry.id == self.id), None)
        if entry is None:
            raise WallscanError("the wall has been searched again since: reload the page")
        verdict = _verdict(wall, entry, None if entry.undecided else entry.counts)
        if self.label is not None:
            verdict = replace(verdict, label=_label(self.label), kept=True)
        if self.at_mm is not None:
            verdict = replace(verdict, at_mm=_on_wall(wall, self.at_mm), kept=True)
        if self.note is not None:
            verdict = replace(verdict, note=_line(self.note))
        return [verdict if self.kept is None else replace(verdict, kept=self.kept)]


class Add(_Step, tag="add"):
    label: Label
    at_mm: tuple[float, float]

    def decisions(self, wall: ReviewedWall) -> list[Decision]:
        if wall.removed:
            raise WallscanError("this wall is removed: restore it first")
        return [
            Verdict(wall.name, secrets.token_hex(6), _label(self.label), _on_wall(wall, self.at_mm), None)
        ]


class Sign(_Step, tag="sign"):
    """Confirms the devices that are still undecided, and rejects the candidates."""

    shown: list[str]
    """The ids on the page, so that nothing is signed for unseen."""
    searched: float

    def decisions(self, wall: ReviewedWall) -> list[Decision]:
        if wall.removed:
            raise WallscanError("this wall is removed: restore it first")
        if set(self.shown) != {entry.id for entry in wall.entries} or self.searched != wall.status.searched:
            raise WallscanError("the wall has changed since it was shown: look at it again")
        verdicts = [_verdict(wall, entry, entry.counts) for entry in wall.entries if entry.undecided]
        return [*verdicts, WallVerdict(wall.name, signed=wall.status.searched)]


class Reopen(_Step, tag="reopen"):
    """Takes back a sign-off or a removal."""

    def decisions(self, wall: ReviewedWall) -> list[Decision]:
        return [WallVerdict(wall.name)]


class Remove(_Step, tag="remove"):
    def decisions(self, wall: ReviewedWall) -> list[Decision]:
        return [WallVerdict(wall.name, removed=True)]


class Rename(_Step, tag="name"):
    room: Name
    storey: Name

    def decisions(self, wall: ReviewedWall) -> list[Decision]:
        if not (_line(self.room) and _line(self.storey)):
            raise WallscanError("a room and a storey each need a name")
        return [Naming(naming_subject(wall.wall), _line(self.room), _line(self.storey))]


Step: TypeAlias = Change | Add | Sign | Reopen | Remove | Rename


def _verdict(wall: ReviewedWall, entry: Device, kept: bool | None) -> Verdict:
    at_mm, found, scale = (entry.x_mm, entry.y_mm), entry.found, wall.wall.mm_per_px
    found_mm = (found.x_px * scale, found.y_px * scale) if found else at_mm
    return Verdict(
        wall.name, entry.id, entry.label, at_mm, None if entry.added else found_mm, kept, entry.note
    )


def _on_wall(wall: ReviewedWall, at_mm: tuple[float, float]) -> tuple[float, float]:
    if not all(0 <= mm <= side_mm for mm, side_mm in zip(at_mm, wall.wall.size_mm, strict=True)):
        raise WallscanError("that place is not on the wall")
    return at_mm


def _label(text: str) -> str:
    """In lower case, so that "Socket" is no second class. Training reads labels so too."""
    if not _line(text):
        raise WallscanError("a device needs a label")
    return _line(text).lower()


def _line(text: str) -> str:
    return printable(" ".join(text.split()))
