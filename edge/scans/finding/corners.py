"""Moves the ends of walls to where they meet, in sight or behind the furniture."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from edge.scans.depth import Depth
from edge.scans.face import Face
from edge.scans.finding.planes import ON_PLANE_M
from edge.scans.finding.stretches import CELL_M, columns_of

CORNER_M = 0.15
"""How far the end of a wall may move to meet another."""
HIDDEN_CORNER_M = 2.5
"""The same, where the scanner could not see whether the wall goes on."""
MAX_BREAST_M = 0.8
"""A parallel wall this near in front, such as a chimney breast, is taken to stand against the one behind."""
MIN_SLANT = 0.05


class _End(NamedTuple):
    """Measured along its face."""

    face: Face
    at_m: float
    outwards: int
    reach_m: float

    def reaches(self, along_m: float, slant: float) -> bool:
        """A wall seems to go on past a shallow corner, and past one that is seen at a grazing angle."""
        grazing = abs(float(self.face.at(self.at_m) @ self.face.right)) / self.face.distance_m
        overshoot_m = min(CORNER_M + ON_PLANE_M * (grazing + 2 / slant), self.face.width_m / 2)
        return -overshoot_m < (along_m - self.at_m) * self.outwards <= self.reach_m


def cornered(faces: Sequence[Face], depth: Depth) -> Iterator[Face]:
    lefts, rights = ([_end(face, depth, outwards) for face in faces] for outwards in (-1, 1))
    for face, left, right in zip(faces, lefts, rights, strict=True):
        yield face.part(_settled_m(left, rights), _settled_m(right, lefts))


def _end(face: Face, depth: Depth, outwards: int) -> _End:
    start_m = face.width_m if outwards > 0 else -HIDDEN_CORNER_M
    seen_through = columns_of(face.part(start_m, start_m + HIDDEN_CORNER_M), depth).seen_through[::outwards]
    reach_m = seen_through.argmax() * CELL_M if seen_through.any() else HIDDEN_CORNER_M
    return _End(face, max(start_m, 0.0), outwards, max(float(reach_m), CORNER_M))


def _settled_m(end: _End, partners: Sequence[_End]) -> float:
    """Going round a room, each wall's right end is the next one's left."""
    face, meetings_m = end.face, []
    line_m = face.at(0.0, face.height_m / 2)
    for partner in partners:
        other = partner.face
        if abs(slant := float(face.right @ other.normal)) > MIN_SLANT:
            along_m = float((other.corner_m - line_m) @ other.normal / slant)
            on_other_m = float((line_m + along_m * face.right - other.corner_m) @ other.right)
            abuts = abs(along_m - end.at_m) < CORNER_M and 0 < on_other_m < other.width_m
            meets = abuts or partner.reaches(on_other_m, abs(slant))
        else:
            offset_m = other.at(partner.at_m, other.height_m / 2) - line_m
            along_m = float(offset_m @ face.right)
            hidden = (along_m - end.at_m) * end.outwards > 0
            in_front = CELL_M < float(offset_m @ face.normal) < MAX_BREAST_M
            meets = hidden and in_front and float(other.normal @ face.normal) > 0
        if meets and end.reaches(along_m, max(abs(slant), MIN_SLANT)):
            meetings_m.append(along_m)
    return min(meetings_m, key=lambda along_m: along_m * end.outwards, default=end.at_m)
