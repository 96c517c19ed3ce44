"""Kernels that put points into grids of azimuth, falling from π, × elevation, falling from the zenith."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Mask, kernel
from edge.scans.sphere import Cloud

Packed: TypeAlias = NDArray[np.uint32]
"""BGRA as one number, which is 0 where there is no colour."""

RANGE_M = (0.1, 1000.0)
OPAQUE = 0xFF000000


@kernel
def gather_depth(
    points_m: Cloud, azimuth: Floats, elevation: Floats, grid_m: Cloud, counts: Floats, kept: Mask
) -> tuple[float, float, float, float]:
    """Marks the points within range as `kept`. Returns their number, and the sums of |x|, |y| and |z|."""
    cells = _cells(azimuth, elevation, counts.shape)
    count = sum_x = sum_y = sum_z = 0.0
    for n in range(len(kept)):
        x, y, z = abs(points_m[0, n]), abs(points_m[1, n]), abs(points_m[2, n])
        kept[n] = good = (x + y + z > RANGE_M[0]) & (x + y + z < RANGE_M[1])
        count += good
        sum_x += float(x) if good else 0.0
        sum_y += float(y) if good else 0.0
        sum_z += float(z) if good else 0.0
    flat_m, flat_counts = grid_m.reshape(3, -1), counts.reshape(-1)
    for n in range(len(kept)):
        if kept[n]:
            flat_counts[cells[n]] += 1
            for axis in range(3):
                flat_m[axis, cells[n]] = points_m[axis, n]
    return count, sum_x, sum_y, sum_z


@kernel
def gather_colour(
    colours: Floats, azimuth: Floats, elevation: Floats, kept: Mask, grid: Packed, packed: Packed
) -> tuple[int, int, int]:
    """Leaves each point's colour in `packed` too. Returns each channel's sum."""
    half, cells, flat = np.float32(0.5), _cells(azimuth, elevation, grid.shape), grid.reshape(-1)
    for n in range(len(kept)):
        blue, green = _index(colours[0, n] + half, 256), _index(colours[1, n] + half, 256)
        bgra = OPAQUE | _index(colours[2, n] + half, 256) << 16 | green << 8 | blue
        packed[n] = bgra if kept[n] & (colours[0, n] >= 0) else 0
    blues = greens = reds = 0
    for n in range(len(kept)):
        blues += packed[n] & 255
        greens += packed[n] >> 8 & 255
        reds += packed[n] >> 16 & 255
    for n in range(len(kept)):
        if packed[n]:
            flat[cells[n]] = packed[n]
    return blues, greens, reds


@kernel
def fill_holes(grid: Packed) -> None:
    """Empty cells take the mean of their neighbours, along each axis in turn."""
    columns, rows = grid.shape
    line, previous = np.zeros(rows + 2, np.uint32), grid[-1].copy()
    for column in range(columns):
        line[1:-1] = grid[column]
        _fill(grid[column], line[:-2], line[2:])
    for column in range(columns):
        line[:rows] = grid[column]
        _fill(grid[column], previous, grid[(column + 1) % columns])
        previous[:] = line[:rows]


@kernel
def _fill(line: Packed, before: Packed, after: Packed) -> None:
    for n in range(len(line)):
        one, other = before[n] if before[n] else after[n], after[n] if after[n] else before[n]
        mean = np.uint32((one & other) + (((one ^ other) & 0xFEFEFEFE) >> 1))  # of all four bytes at once
        line[n] = line[n] if line[n] else mean


@kernel
def _cells(azimuth: Floats, elevation: Floats, shape: tuple[int, int]) -> NDArray[np.uint32]:
    columns, rows = shape
    per_rad, cells = np.float32(rows / math.pi), np.empty(len(azimuth), np.uint32)
    for n in range(len(cells)):
        column = _index((np.float32(math.pi) - azimuth[n]) * per_rad, columns)
        cells[n] = column * rows + _index((np.float32(math.pi / 2) - elevation[n]) * per_rad, rows)
    return cells


@kernel
def _index(place: np.float32, limit: int) -> np.int32:
    return np.int32(min(max(place, np.float32(0)), np.float32(limit - 1)))
