"""Which way the scanned surfaces face, which way is up, and where the floor and the ceiling are."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Indices, Mask
from edge.scans.depth import Depth
from edge.scans.sphere import UP, Doubles, unit

COLUMNS = 600
"""Of the thinned grid that surfaces are judged on."""
MAX_RANGE_M = 40.0
MIN_INCIDENCE_COSINE = 0.06
MAX_BEND = 0.45
"""Uneven gaps between points bend a line of three by up to a third. A jump in depth bends it by 1."""
LEVEL_DEG = 10
"""How far a normal may stray from level or upright, by noise alone."""
MAX_TILT_DEG = 15
HEIGHT_BIN_M = 0.02
MIN_LEVEL_M2 = 0.3


class Surfaces(NamedTuple):
    """n small flat patches, in the station's coordinates."""

    points_m: Doubles
    normals: Doubles
    """Towards the scanner."""
    areas_m2: Doubles

    def only(self, rows: Mask | Indices) -> "Surfaces":
        return Surfaces(self.points_m[rows], self.normals[rows], self.areas_m2[rows])


class Storey(NamedTuple):
    """Heights are along `up`, from the scanner."""

    up: Doubles
    floor_m: float | None
    ceiling_m: float | None


def surfaces_of(depth: Depth) -> Surfaces:
    stride = max(depth.points_m.shape[1] // COLUMNS, 1)
    window, picked = (stride | 1, stride | 1), np.s_[stride // 2 :: stride, stride // 2 :: stride]
    whole = cv2.erode(depth.measured.astype(np.uint8), np.ones(window, np.uint8))[picked] > 0
    grid_m = np.dstack([cv2.blur(plane, window)[picked] for plane in depth.points_m])
    (west, east), (north, south) = ([np.roll(grid_m, by, axis) for by in (1, -1)] for axis in (0, 1))
    spans = np.cross(east - west, south - north)
    flat = cv2.erode(whole.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    for before_m, after_m in ((west, east), (north, south)):
        bend_m = np.linalg.norm(before_m + after_m - 2 * grid_m, axis=2)
        flat &= bend_m < MAX_BEND * np.linalg.norm(after_m - before_m, axis=2) + 0.004
    points_m, spans = grid_m[flat].astype(float), spans[flat].astype(float)
    sizes, ranges_m = np.linalg.norm(spans, axis=1) + 1e-12, np.linalg.norm(points_m, axis=1) + 1e-12
    cosines = (spans * points_m).sum(axis=1) / sizes / ranges_m
    surfaces = Surfaces(points_m, spans * (-np.sign(cosines) / sizes)[:, None], sizes / 4)
    return surfaces.only((np.abs(cosines) > MIN_INCIDENCE_COSINE) & (ranges_m < MAX_RANGE_M))


def storey_of(surfaces: Surfaces, posed_up: Doubles) -> Storey:
    """From the surfaces, not from the pose, so that registering a scan does not change its walls."""
    guess = UP if posed_up @ UP > math.cos(math.radians(MAX_TILT_DEG)) else posed_up
    up = _up(surfaces, guess)
    heights_m, facing = surfaces.points_m @ up, surfaces.normals @ up
    level = np.abs(facing) > math.cos(math.radians(LEVEL_DEG))
    # What is far away may be the street, or a stairwell.
    weights = surfaces.areas_m2 / np.maximum(np.linalg.norm(surfaces.points_m, axis=1) / 4, 1) ** 4
    floor_m, ceiling_m = (
        _outermost(sign * heights_m[side], weights[side])
        for sign, side in ((-1, level & (heights_m < 0)), (1, level & (heights_m > 0)))
    )
    return Storey(up, floor_m and -floor_m, ceiling_m)


def _up(surfaces: Surfaces, up: Doubles) -> Doubles:
    """Along the normals of what is level, and across those of what is upright."""
    normals, weights = surfaces.normals, np.minimum(surfaces.areas_m2, 0.01)
    for tolerance_deg in (MAX_TILT_DEG + 5, 8, 4, 2):
        facing, tolerance = np.abs(normals @ up), math.radians(tolerance_deg)
        signs = (facing > math.cos(tolerance)).astype(float) - (facing < math.sin(tolerance))
        scatter = (normals.T * (signs * weights)) @ normals + 1e-3 * np.outer(up, up)
        axis = np.linalg.eigh(scatter)[1][:, -1]
        up = unit(axis if axis @ up > 0 else -axis)
    return up


def _outermost(distances_m: Doubles, areas_m2: Doubles) -> float | None:
    """The farthest large level surface: a bed can hide more of the floor than it leaves."""
    totals_m2 = np.convolve(
        np.bincount((distances_m / HEIGHT_BIN_M).astype(int), areas_m2, 3), [1, 1, 1], "same"
    )
    large = np.flatnonzero(totals_m2 >= max(MIN_LEVEL_M2, 0.15 * totals_m2.max()))
    if not len(large):
        return None
    near = np.abs(distances_m - large[-1] * HEIGHT_BIN_M) < 3 * HEIGHT_BIN_M
    return float(np.quantile(distances_m[near], 0.5, weights=areas_m2[near], method="inverted_cdf"))
