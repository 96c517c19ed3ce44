"""Which stretches of an upright plane are wall.

Furniture lets the scanner see over it, and a beam lets it see under. A wall does neither.
"""

from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Mask
from edge.scans.depth import Depth
from edge.scans.face import Face
from edge.scans.finding.planes import ON_PLANE_M
from edge.scans.masks import morphed, runs

CELL_M = 0.02
MIN_PATCH_CELLS = 5
"""Other surfaces that cross the plane are on it for less than this."""
MAX_SLOPE = 0.2
MAX_SLIP_M = 0.08
EDGE_CELLS = 2
MIN_SOLID_CELLS = 3
MIN_TOPPED_SHARE = 0.3
MIN_HEIGHT_SHARE = 0.05
NOISE_M = 0.008
NEARLY_ON_M = 0.06


class Columns(NamedTuple):
    """For each upright strip of a face, from the left."""

    topped: Mask
    """The highest thing that was seen of it is on the plane."""
    grounded: Mask
    """So is the lowest."""
    seen_through: Mask

    @property
    def stretches(self) -> list[tuple[int, int]]:
        """A window may reach the ceiling and a door reaches the floor, but not all along a wall."""
        solid = self.topped & self.grounded
        return [
            (start, end)
            for start, end in runs(self.topped | self.grounded)
            if solid[start:end].sum() >= MIN_SOLID_CELLS and self.topped[start:end].mean() > MIN_TOPPED_SHARE
        ]


def columns_of(face: Face, depth: Depth) -> Columns:
    cells_m = face.lattice(CELL_M)[:, EDGE_CELLS:-EDGE_CELLS]
    hits_m = depth.hits_m(cells_m)
    proud_m, down_m = face.proud_m(hits_m), np.tensordot(face.down, hits_m, 1) - face.corner_m @ face.down
    # A grazing ray can pass a wardrobe, and still meet the ceiling close to the wardrobe's plane.
    level = (down_m < CELL_M) | (down_m > face.height_m - CELL_M)
    behind, nothing = proud_m < np.where(level, -NOISE_M, -ON_PLANE_M), np.isnan(proud_m)
    # Seen edge on, any plane is close to whatever lies in line with it.
    slip_m = np.abs(np.tensordot(face.right, hits_m - cells_m, 1))
    footprint_m = depth.cell_rad * np.square(cells_m).sum(axis=0) / face.distance_m
    near = (proud_m < ON_PLANE_M) & ~behind & (slip_m < MAX_SLIP_M + footprint_m)
    slopes = np.abs(cv2.Sobel(proud_m, -1, 1, 0, scale=1 / (8 * CELL_M)))
    inner = morphed(near, cv2.MORPH_ERODE, MIN_PATCH_CELLS) & morphed(slopes < MAX_SLOPE, cv2.MORPH_OPEN, 3)
    on = morphed(inner, cv2.MORPH_DILATE, MIN_PATCH_CELLS)
    crossing = near & (slopes >= MAX_SLOPE)
    # A scanner looks up to the zenith but not down to its feet, so nothing from above means glass or sky.
    topped, grounded = _first_is(on, behind | nothing), _first_is(on[::-1], (behind | crossing)[::-1])
    return Columns(topped, grounded, (proud_m < -NEARLY_ON_M).mean(axis=0) > MIN_HEIGHT_SHARE)


def _first_is(wanted: Mask, other: Mask) -> Mask:
    """In each column, with odd columns overruled by their neighbours."""
    first = wanted[(wanted | other).argmax(axis=0), np.arange(wanted.shape[1])]
    return morphed(first[None], cv2.MORPH_CLOSE, MIN_PATCH_CELLS)[0]
