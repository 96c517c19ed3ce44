"""Where one more scan would see most of what this one missed."""

from collections.abc import Iterator, Sequence

import numpy as np

from edge.arrays import Mask
from edge.scans.advice import loose_ends
from edge.scans.clutter import Clutter
from edge.scans.face import Face
from edge.scans.masks import painted
from edge.scans.resolution import COARSEST_MM
from edge.scans.sight import spacing_on
from edge.scans.sphere import Doubles
from protocol.room import Vector, Zone

TARGET_CELL_M = 0.1
MAX_TARGETS = 60
MAX_CANDIDATES = 600
TRIPOD_M = 0.45
"""The room that a tripod needs round it."""
ROUND_THE_CORNER_M = 1.5
RAY_STEPS = 48


def best_standpoint(
    faces: Sequence[Face], unseen: Sequence[Sequence[Zone]], clutter: Clutter, step_rad: float
) -> Vector | None:
    """At the scanner's height, on free floor that the scanner could see. None if nothing would be gained."""
    targets = list(_targets(faces, unseen))
    spots_m = _free_spots(faces, clutter) if targets else np.empty((0, 3))
    gains_m2 = np.zeros(len(spots_m))
    for face, points_m, area_m2 in targets:
        rays_m = points_m - spots_m[:, None]
        spacings_mm = spacing_on(face, rays_m, step_rad)
        seen = (rays_m @ face.normal < 0) & (spacings_mm <= COARSEST_MM)
        spot, target = np.nonzero(seen)
        seen[spot, target] = _in_sight(spots_m[spot], points_m[target] + 0.1 * face.normal, faces, clutter)
        # Of two spots that see as much, the one that sees it more finely.
        gains_m2 += area_m2 * (seen * (1 - 0.2 * spacings_mm / COARSEST_MM)).mean(axis=1)
    if not gains_m2.any():
        return None
    x, y, z = spots_m[gains_m2.argmax()].round(2).tolist()
    return x, y, z


def _targets(
    faces: Sequence[Face], unseen: Sequence[Sequence[Zone]]
) -> Iterator[tuple[Face, Doubles, float]]:
    """Points on a face, and the area that they stand for."""
    for face, zones in zip(faces, unseen, strict=True):
        wanted = (zone for zone in zones if zone.kind != "covered")
        mask = painted(wanted, face.shape(TARGET_CELL_M), 1000 * TARGET_CELL_M)
        if mask.any():
            points_m = face.lattice(TARGET_CELL_M)[:, mask].T.astype(float)
            yield face, points_m[:: len(points_m) // MAX_TARGETS + 1], len(points_m) * TARGET_CELL_M**2
    ends_m = np.array([face.at(np.array([0, face.width_m])) for face in faces])
    for number, side in loose_ends(ends_m, ends_m):
        face, past_m = faces[number], np.linspace(0.3, ROUND_THE_CORNER_M, 5)
        points_m = face.at(face.width_m + past_m if side else -past_m, face.height_m / 2)
        yield face, points_m, ROUND_THE_CORNER_M * face.height_m


def _free_spots(faces: Sequence[Face], clutter: Clutter) -> Doubles:
    pitch_m = max(0.25, np.sqrt(np.prod(clutter.high_m - clutter.low_m) / MAX_CANDIDATES))
    lines_m = (
        np.arange(low + 1, high - 1, pitch_m) for low, high in zip(clutter.low_m, clutter.high_m, strict=True)
    )
    spots_m = np.stack(np.meshgrid(*lines_m), axis=2).reshape(-1, 2) @ clutter.axes[:2]
    spots_m = spots_m[_in_sight(np.zeros_like(spots_m), spots_m, faces, clutter)]
    turns = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    ring = np.column_stack([np.cos(turns), np.sin(turns)]) @ clutter.axes[:2]
    legs_m = spots_m[:, None] + np.vstack([TRIPOD_M * ring, TRIPOD_M / 2 * ring])
    free = ~clutter.holds(legs_m + clutter.floor_m * clutter.axes[2]).any(axis=1)
    for face in faces:
        free &= ~face.fronts(spots_m, -TRIPOD_M, TRIPOD_M, beside_m=TRIPOD_M)
    return spots_m[free]


def _in_sight(from_m: Doubles, to_m: Doubles, faces: Sequence[Face], clutter: Clutter) -> Mask:
    shares = np.linspace(0, 1, RAY_STEPS)[:, None]
    clear = ~clutter.holds(from_m[:, None] + (to_m - from_m)[:, None] * shares).any(axis=1)
    for face in faces:
        clear &= ~face.blocks(to_m, from_m)
    return np.asarray(clear)
