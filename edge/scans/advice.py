"""How much of each wall was seen, by any station, and whether its room needs another scan."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.scans.masks import painted, rectangles
from protocol.room import Place, Room, Zone
from protocol.wall import Rect, Wall

CELL_MM = 50
WORTH_A_SCAN_SHARE = 0.1
WORTH_A_SCAN_M2 = 0.5
SAME_WALL_M = 0.06
SAME_FACING = 0.9
JOINT_M = 0.6
"""A wall that ends farther than this from every other goes on out of sight."""
MIN_LOOSE_WALL_M = 1.0
CUBE_M = 5.0
"""Walls are filed in cubes of this side, so that finding neighbours costs no more in a large building."""


class Coverage(NamedTuple):
    """Shares of a wall's area. `Zone` says what they mean."""

    openings: float
    covered: float
    hidden: float
    coarse: float

    @property
    def unseen(self) -> float:
        return min(sum(self), 1.0)


class Advice(NamedTuple):
    reasons: list[str]
    """Why to scan again. Empty if the room is done."""
    stand: str | None


class Site:
    """Finished walls, which make up for each other's gaps where their stations share a frame."""

    def __init__(self, walls: Iterable[Wall]) -> None:
        self._walls = [wall for wall in walls if wall.room]
        self._ends_m = _ends_m(self._walls)
        self._rooms: dict[str, list[Wall]] = defaultdict(list)
        self._cubes: dict[object, list[int]] = defaultdict(list)
        for number, (wall, ends_m) in enumerate(zip(self._walls, self._ends_m, strict=True)):
            self._rooms[_placed(wall)[0].scan].append(wall)
            for cube in _cubes_round(wall, ends_m):
                self._cubes[cube].append(number)

    @property
    def rooms(self) -> dict[Room, list[Wall]]:
        return {_placed(walls[-1])[0]: walls for walls in self._rooms.values()}

    def unseen(self, wall: Wall, without: Container[str] = ()) -> tuple[Zone, ...]:
        """`wall.unseen`, less what another station saw well. The walls named in `without` do not count."""
        twins = [twin for twin in self.twins(wall) if twin.name not in without] if wall.unseen else []
        return tuple(_seen_by_none(wall, twins)) if twins else wall.unseen

    def twins(self, wall: Wall) -> Iterator[Wall]:
        """The same face of the same wall, from other stations."""
        if not (wall.room and wall.room.frame and (near := self._near([wall]))):
            return
        room, place = _placed(wall)
        ends_m = (self._ends_m[near] - room.pose.apply(place.corner_m)) @ room.pose.matrix
        along_m, down_m, proud_m = ends_m @ place.right, ends_m @ place.down, ends_m @ place.normal
        width_m, height_m = (side / 1000 for side in wall.size_mm)
        aligned = np.diff(along_m)[:, 0] > SAME_FACING * np.linalg.norm(ends_m[:, 1] - ends_m[:, 0], axis=1)
        overlapping = (
            (along_m[:, 0] < width_m) & (along_m[:, 1] > 0) & (np.abs(2 * down_m[:, 0] - height_m) < height_m)
        )
        for number in np.flatnonzero(aligned & overlapping & (np.abs(proud_m).min(axis=1) < SAME_WALL_M)):
            if (other := self._walls[near[number]]).name != wall.name:
                yield other

    def coverage(self, wall: Wall) -> Coverage:
        areas_mm2: dict[str, float] = defaultdict(float)
        for zone in (*wall.openings, *self.unseen(wall)):
            areas_mm2[zone.kind if zone.kind in Coverage._fields else "openings"] += Rect(*zone[1:]).area_px
        return Coverage(*(min(areas_mm2[kind] / (1e6 * wall.area_m2), 1.0) for kind in Coverage._fields))

    def advice(self, room: Room) -> Advice:
        walls, reasons = self._rooms.get(room.scan, []), []
        for wall in walls:
            coverage = self.coverage(wall)
            share = coverage.hidden + coverage.coarse
            if share > WORTH_A_SCAN_SHARE and share * wall.area_m2 > WORTH_A_SCAN_M2:
                shares = {"hidden": coverage.hidden, "too coarse": coverage.coarse}
                words = " and ".join(
                    f"{share:.0%} {what}" for what, share in shares.items() if share >= 0.005
                )
                reasons.append(f"{wall.label} is {words}")
        loose = loose_ends(_ends_m(walls), self._ends_m[self._near(walls)]) if walls else ()
        reasons += [
            f"the room goes on past the {('left', 'right')[side]} end of {walls[n].label}"
            for n, side in loose
        ]
        return Advice(reasons, _directions(room, walls) if reasons else None)

    def around(self, walls: Sequence[Wall]) -> list[Wall]:
        """These walls of the site, and all others that have a bearing on their coverage and advice."""
        return [self._walls[number] for number in self._near(walls)]

    def _near(self, walls: Sequence[Wall]) -> list[int]:
        """The numbers of the walls that could meet or overlap any of these."""
        cubes = {cube for pair in zip(walls, _ends_m(walls), strict=True) for cube in _cubes_round(*pair)}
        return sorted({number for cube in cubes for number in self._cubes.get(cube, ())})


def loose_ends(ends_m: NDArray[np.float64], all_ends_m: NDArray[np.float64]) -> Iterator[tuple[int, int]]:
    """Walls that meet none of all the walls, each with 0 for left or 1 for right. Both are n × 2 × 3."""
    for number, own_m in enumerate(ends_m):
        for side in (0, 1) if np.linalg.norm(own_m[1] - own_m[0]) > MIN_LOOSE_WALL_M else ():
            near_m = all_ends_m[_gaps_m(own_m[side], all_ends_m) < JOINT_M]
            points_m = np.vstack([np.linspace(a, b, int(20 * math.dist(a, b)) + 2) for a, b in near_m])
            at_joint = np.linalg.norm(points_m - own_m[side], axis=1) < JOINT_M
            if not (_gaps_m(points_m[at_joint], own_m) > SAME_WALL_M).any():
                yield number, side


def _gaps_m(points_m: NDArray[np.float64], ends_m: NDArray[np.float64]) -> NDArray[np.float64]:
    """From points to line segments."""
    offsets_m, spans_m = points_m - ends_m[..., 0, :], ends_m[..., 1, :] - ends_m[..., 0, :]
    shares = ((offsets_m * spans_m).sum(axis=-1) / (spans_m**2).sum(axis=-1)).clip(0, 1)
    return np.linalg.norm(offsets_m - shares[..., None] * spans_m, axis=-1)


def _placed(wall: Wall) -> tuple[Room, Place]:
    assert wall.room and wall.place
    return wall.room, wall.place


def _ends_m(walls: Sequence[Wall]) -> NDArray[np.float64]:
    """Walls × (left, right) × (x, y, z), at half their height, in their frames."""
    return np.array([_own_ends_m(*_placed(wall), wall.size_mm) for wall in walls])


@lru_cache(maxsize=2**14)
def _own_ends_m(room: Room, place: Place, size_mm: tuple[float, float]) -> NDArray[np.float64]:
    return room.pose.apply(place.on_wall_m([0, size_mm[0]], size_mm[1] / 2))


def _cubes_round(wall: Wall, ends_m: NDArray[np.float64]) -> Iterator[tuple[object, ...]]:
    room, reach_m = _placed(wall)[0], (JOINT_M, JOINT_M, wall.size_mm[1] / 2000)
    spans = (
        range(int((min(ends) - reach) // CUBE_M), int((max(ends) + reach) // CUBE_M) + 1)
        for ends, reach in zip(ends_m.T.tolist(), reach_m, strict=True)
    )
    return product([room.frame or room.scan], *spans)


def _seen_by_none(wall: Wall, twins: Sequence[Wall]) -> Iterator[Zone]:
    room, place = _placed(wall)
    y_mm, x_mm = (np.indices(_shape(wall)) + 0.5) * CELL_MM
    points_m, seen = room.pose.apply(place.on_wall_m(x_mm, y_mm)), np.zeros(x_mm.shape, bool)
    for twin in twins:
        room, place = _placed(twin)
        offsets_m = (points_m - room.pose.apply(place.corner_m)) @ room.pose.matrix
        # A rim of cells that were not seen catches whatever lies beyond the twin.
        good = np.pad(~painted(twin.unseen, _shape(twin), CELL_MM), 1)
        rows, columns = (
            np.floor(offsets_m @ axis * 1000 / CELL_MM).astype(int) + 1 for axis in (place.down, place.right)
        )
        seen |= good[rows.clip(0, good.shape[0] - 1), columns.clip(0, good.shape[1] - 1)]
    for kind in dict.fromkeys(zone.kind for zone in wall.unseen):
        mask = painted((zone for zone in wall.unseen if zone.kind == kind), seen.shape, CELL_MM)
        yield from (Zone(kind, *(CELL_MM * edge for edge in rect)) for rect in rectangles(mask & ~seen))


def _shape(wall: Wall) -> tuple[int, int]:
    width_mm, height_mm = wall.size_mm
    return max(round(height_mm / CELL_MM), 1), max(round(width_mm / CELL_MM), 1)


def _directions(room: Room, walls: Sequence[Wall]) -> str | None:
    """From the nearest wall that the spot is in front of, and from where the tripod stands now."""
    if room.stand_m is None:
        return None
    spots = []
    for wall in walls:
        place = _placed(wall)[1]
        offset_m = np.subtract(room.stand_m, place.corner_m)
        along_m, out_m = offset_m @ place.right, offset_m @ place.normal
        if out_m > 0 and 0 <= 1000 * along_m <= wall.size_mm[0]:
            spots.append((out_m, f"{out_m:.1f} m from {wall.label}, {along_m:.1f} m from its left end, "))
    return f"stand {min(spots)[1] if spots else ''}{np.linalg.norm(room.stand_m):.1f} m from the last spot"
