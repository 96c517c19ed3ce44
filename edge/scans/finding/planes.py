"""The upright planes among a scan's surfaces, by RANSAC."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edge.arrays import Mask
from edge.scans.finding.surfaces import Surfaces
from edge.scans.sphere import Doubles, unit

SAMPLES_PER_M2 = 300
MAX_SAMPLES = 40_000
MAX_PLANES = 120
TRIALS = 24
MIN_PLANE_M2 = 0.1
ON_PLANE_M = 0.025
MAX_LEAN = math.sin(math.radians(3))
SAME_FACING = math.cos(math.radians(20))


class Plane(NamedTuple):
    normal: Doubles
    """Towards the scanner."""
    distance_m: float

    def holds(self, surfaces: Surfaces, tolerance_m: float = ON_PLANE_M) -> Mask:
        near = np.abs(surfaces.points_m @ self.normal + self.distance_m) < tolerance_m
        return near & (surfaces.normals @ self.normal > SAME_FACING)


def upright_sample(surfaces: Surfaces, up: Doubles) -> Surfaces:
    """Spread evenly by area, so that a near cupboard does not outvote a far wall."""
    upright = surfaces.only(np.abs(surfaces.normals @ up) < math.sin(math.radians(15)))
    running_m2 = np.cumsum(upright.areas_m2)
    total_m2 = float(upright.areas_m2.sum())
    count = min(int(total_m2 * SAMPLES_PER_M2), MAX_SAMPLES)
    each_m2 = total_m2 / max(count, 1)
    picked = upright.only(np.searchsorted(running_m2, (np.arange(count) + 0.5) * each_m2))
    return picked._replace(areas_m2=np.full(count, each_m2))


def upright_planes(sample: Surfaces, up: Doubles) -> Iterator[tuple[Plane, Doubles]]:
    """Each with its points, roughly the largest first."""
    rng, misses = np.random.default_rng(0), 0
    for _ in range(MAX_PLANES):
        if misses == 4 or sample.areas_m2.sum() < MIN_PLANE_M2:
            return
        seeds = sample.only(rng.integers(len(sample.points_m), size=TRIALS))
        normals = [unit(normal - (normal @ up) * up) for normal in seeds.normals]
        trials = [
            Plane(normal, -normal @ point) for normal, point in zip(normals, seeds.points_m, strict=True)
        ]
        jury = sample.only(np.arange(0, len(sample.points_m), len(sample.points_m) // 3000 + 1))
        plane = refined(max(trials, key=lambda trial: int(trial.holds(jury).sum())), sample, up)
        held = plane.holds(sample)
        if sample.areas_m2[held].sum() < MIN_PLANE_M2:
            misses += 1
        else:
            misses = 0
            yield plane, sample.points_m[held]
        sample = sample.only(~held)


def refined(plane: Plane, sample: Surfaces, up: Doubles) -> Plane:
    """Least squares on ever closer points, which leaves out skirting, pictures and door frames."""
    for tolerance_m in (0.04, 0.04, 0.025, 0.015, 0.008, 0.005):
        points_m = sample.points_m[plane.holds(sample, tolerance_m)]
        if len(points_m) < 10:
            break
        centre_m = points_m.mean(axis=0)
        offsets_m = points_m - centre_m
        normal = np.linalg.eigh(offsets_m.T @ offsets_m)[1][:, 0]
        if abs(normal @ up) > MAX_LEAN or np.ptp(offsets_m @ up) < 1:  # too low to tell its lean
            offsets_m -= np.outer(offsets_m @ up, up)
            normal = np.linalg.eigh(offsets_m.T @ offsets_m + np.outer(up, up) * len(points_m))[1][:, 0]
        normal = -normal if normal @ centre_m > 0 else normal
        plane = Plane(normal, -float(np.median(points_m @ normal)))
    return plane
