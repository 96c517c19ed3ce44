"""Installation zones, as the lines along which a cable may run on one wall."""

from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import Annotated, NamedTuple, Self, TypeAlias

import msgspec

from edge.review.building import Area, ReviewedWall
from edge.settings import checked, read_toml
from protocol.errors import WallscanError

Distance: TypeAlias = Annotated[float, msgspec.Meta(ge=10, le=10_000)]
Distances: TypeAlias = Annotated[tuple[Distance, ...], msgspec.Meta(max_length=8)]
Spot: TypeAlias = tuple[int, int]
"""Millimetres along a wall and above the floor."""

GANG_MM = 100
"""Devices this close are wired straight to each other."""
CLEARANCE_MM = 30
"""Between a cable and an opening that it goes round."""


class Zones(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Centre lines. The defaults are the preferred ones of DIN 18015-3."""

    name: Annotated[str, msgspec.Meta(max_length=100)] = "DIN 18015-3"
    above_floor_mm: Distances = (300,)
    below_ceiling_mm: Distances = (300,)
    beside_mm: Distance = 150
    """From corners, doors and windows."""
    upright_width_mm: Distance = 200
    level_width_mm: Distance = 300

    @classmethod
    def load(cls, path: Path) -> Self:
        if not (written := read_toml(path)):
            raise WallscanError(f"{path} is empty")
        named = {"name": path.stem[:100]} | written
        zones = checked(named, cls, f"{path} does not describe installation zones")
        if not (zones.above_floor_mm or zones.below_ceiling_mm):
            raise WallscanError(f"{path} needs a zone above the floor or below the ceiling")
        return zones

    def levels_mm(self, wall: ReviewedWall) -> dict[float, int]:
        """The height of each level zone, under a key that is the same on the next wall."""
        ceiling_mm = wall.wall.ceiling_mm
        levels = {mm: mm for mm in self.above_floor_mm}
        levels |= {-mm: ceiling_mm - mm for mm in self.below_ceiling_mm} if ceiling_mm else {}
        return {key: round(mm) for key, mm in levels.items() if 0 < mm < (ceiling_mm or mm + 1)}


class Line(NamedTuple):
    upright: bool
    at_mm: int
    start_mm: int
    end_mm: int

    def spot(self, mm: int) -> Spot:
        return (self.at_mm, mm) if self.upright else (mm, self.at_mm)


def lines_of(wall: ReviewedWall, spots: list[Spot], zones: Zones) -> Iterator[Line]:
    """The zones, and the ways from them to the devices at `spots`. Openings are not yet cut out."""
    levels_mm, width_mm = list(zones.levels_mm(wall).values()), round(wall.width_mm)
    if not levels_mm:
        return
    yield from (Line(False, level_mm, 0, width_mm) for level_mm in levels_mm)
    for level_mm, opening in list(product(levels_mm, wall.openings)):
        detour = list(_way_round(opening, level_mm, width_mm, zones))
        levels_mm += [line.at_mm for line in detour if not line.upright]  # so that uprights reach it
        yield from detour

    lefts = [0, *(opening.right_mm for opening in wall.openings)]
    rights = [width_mm, *(opening.left_mm for opening in wall.openings)]
    beside_mm = [mm + zones.beside_mm for mm in lefts] + [mm - zones.beside_mm for mm in rights]
    uprights_mm = sorted({round(mm) for mm in beside_mm if 0 <= mm <= width_mm})
    reach_mm = [*levels_mm, *(height_mm for _, height_mm in spots)]
    yield from (Line(True, mm, min(reach_mm), max(reach_mm)) for mm in uprights_mm)

    # The standard feeds a device outside the zones by an upright stub from a level one.
    for along_mm, height_mm in spots:
        yield Line(True, along_mm, min(height_mm, *levels_mm), max(height_mm, *levels_mm))
        for mm in uprights_mm:
            if abs(mm - along_mm) <= zones.upright_width_mm / 2:
                yield Line(False, height_mm, min(mm, along_mm), max(mm, along_mm))
    for (x1, y1), (x2, y2) in combinations(spots, 2):
        if max(abs(x1 - x2), abs(y1 - y2)) <= GANG_MM:
            yield Line(False, y1, min(x1, x2), max(x1, x2))
            yield Line(True, x2, min(y1, y2), max(y1, y2))


def _way_round(opening: Area, level_mm: int, width_mm: int, zones: Zones) -> Iterator[Line]:
    """Where an opening takes a level zone's centre line but not its whole width, as a tall door does."""
    left_mm = max(round(opening.left_mm - zones.beside_mm), 0)
    right_mm = min(round(opening.right_mm + zones.beside_mm), width_mm)
    for mm in (round(opening.high_mm + CLEARANCE_MM), round(opening.low_mm - CLEARANCE_MM)):
        if opening.low_mm <= level_mm <= opening.high_mm and abs(mm - level_mm) <= zones.level_width_mm / 2:
            yield Line(False, mm, left_mm, right_mm)
            yield from (
                Line(True, end_mm, min(mm, level_mm), max(mm, level_mm)) for end_mm in (left_mm, right_mm)
            )
