"""Sorts a scan's points by direction, in one pass and in bounded memory, whatever their order."""

import hashlib
import math
from itertools import product

import cv2
import numpy as np

from edge.arrays import Floats
from edge.scans.cameras import Panorama
from edge.scans.depth import Depth
from edge.scans.reading import grids
from edge.scans.sphere import Cloud, angles

FIELD_OF_VIEW_SR = math.tau * math.radians(150)
"""In azimuth × elevation."""
COLOUR_CELLS_PER_STEP = 1.15
"""Points fall between cells, and a finer grid moves them less."""
MAX_COLOUR_ROWS = 6400
MAX_DEPTH_ROWS = 1200
MAX_HOLE_CELLS = 7
MAX_FILLS = 4
MANY_POINTS = 1000


class Gathering:
    """The grids are azimuth × elevation, since scanners sweep in upright lines."""

    def __init__(self, first_points_m: Cloud, count: int, *, coloured: bool) -> None:
        self.step_rad = _step_rad(first_points_m, count)
        rows = max(min(round(math.pi / self.step_rad / 1.5), MAX_DEPTH_ROWS), 16)
        self._points_m = np.zeros((3, 2 * rows, rows), np.float32)
        self._counts = np.zeros((2 * rows, rows), np.float32)
        rows = min(round(math.pi / self.step_rad * COLOUR_CELLS_PER_STEP), MAX_COLOUR_ROWS) if coloured else 0
        self._colours = np.zeros((2 * rows, rows), np.uint32)
        self._sums = np.zeros(7)
        self._shades: set[int] = set()

    @property
    def count(self) -> int:
        return int(self._sums[0])

    @property
    def identity(self) -> str:
        """The same when the points are exported again: in any order, at any precision, under any pose."""
        reach_mm = 1000 * self._sums[1:4] / self.count
        figures = [self.count, *reach_mm.round().tolist(), *(self._sums[4:] / self.count).round(3).tolist()]
        return hashlib.sha256(repr(figures).encode()).hexdigest()[:16]

    def add(self, points_m: Cloud, colours: Floats | None) -> None:
        azimuth, elevation = angles(points_m)
        kept = np.empty(len(azimuth), np.bool_)
        self._sums[:4] += grids.gather_depth(points_m, azimuth, elevation, self._points_m, self._counts, kept)
        if colours is not None and kept.any():
            packed = np.empty(len(kept), np.uint32)
            self._sums[4:] += grids.gather_colour(
                np.ascontiguousarray(colours), azimuth, elevation, kept, self._colours, packed
            )
            if len(self._shades) < 2:
                self._shades.update(np.unique(packed[packed > 0]).tolist())

    def depth(self) -> Depth:
        measured = (self._counts > 0).astype(np.uint8)
        square = np.ones((MAX_HOLE_CELLS,) * 2, np.uint8)
        holes = cv2.morphologyEx(measured, cv2.MORPH_CLOSE, square) > measured
        flat_m, empty = self._points_m.reshape(3, -1), np.flatnonzero(holes)
        for _, offset in product(range(MAX_HOLE_CELLS // 2), (1, -1, measured.shape[1], -measured.shape[1])):
            flat_m[:, empty] = flat_m.take(empty + offset, axis=1, mode="wrap")
            empty = empty[~flat_m[:, empty].any(axis=0)]
        cell_rad = math.pi / measured.shape[1]
        # The densest window round a cell, or the rim of every window pane would count as sparse.
        density = cv2.dilate(cv2.blur(self._counts, square.shape), square)
        lowest_rad = math.pi / 2 - cell_rad * np.flatnonzero(measured.any(axis=0))[-1]
        return Depth(self._points_m, cell_rad / np.sqrt(np.maximum(density, np.float32(1e-3))), lowest_rad)

    def panorama(self, depth: Depth) -> Panorama | None:
        """None without colour. Some exporters write one grey for every point of such a scan."""
        if len(self._shades) < (2 if self.count > MANY_POINTS else 1):
            return None
        columns, rows = self._colours.shape
        sparse_rad = np.quantile(depth.steps_rad[self._counts > 0][::64], 0.9)
        for _ in range(min(math.ceil(sparse_rad * rows / math.pi / 2), MAX_FILLS)):
            grids.fill_holes(self._colours)
        return Panorama(
            pixels=self._colours.view(np.uint8).reshape(columns, rows, 4),
            step_rad=max(self.step_rad, math.pi / rows),
            left_rad=math.pi,
            top_rad=math.pi / 2,
            width_rad=math.tau,
            height_rad=math.pi,
            transposed=True,
        )


def _step_rad(points_m: Cloud, count: int) -> float:
    """The gap between successive points. If they are shuffled, what their number implies."""
    gaps = np.abs(np.diff(angles(points_m))).max(axis=0)
    even_rad = min(math.sqrt(FIELD_OF_VIEW_SR / count), 0.1)
    # Cut at both ends and averaged, since rounded coordinates make the gaps jitter.
    usual = gaps[(gaps > 0.5 * np.median(gaps)) & (gaps < 1.5 * np.median(gaps))] if len(gaps) else gaps
    return min(float(usual.mean()), even_rad) if len(usual) > len(gaps) / 2 else even_rad
