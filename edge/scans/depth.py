"""What the laser hit in each direction."""

import math
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Indices, Mask
from edge.scans.sphere import Cloud, angles


@dataclass(frozen=True, eq=False)
class Depth:
    """Cells of equal angle: azimuth, falling from π, × elevation, falling from the zenith."""

    points_m: Cloud
    """One measured point in each cell, or zeros."""
    steps_rad: Floats
    """The angle between the scan's points round each cell. A thinned cloud is not even."""
    lowest_rad: float
    """The elevation under which the scanner does not look."""

    @property
    def cell_rad(self) -> float:
        return math.tau / self.points_m.shape[1]

    @property
    def measured(self) -> Mask:
        return np.asarray(self.points_m.any(axis=0))

    def cells(self, points_m: Cloud) -> Indices:
        """Flat indices of the cells in which these points lie."""
        azimuth, elevation = angles(points_m)
        _, columns, rows = self.points_m.shape
        column = ((math.pi - azimuth) / self.cell_rad).astype(np.intp).clip(0, columns - 1)
        row = ((math.pi / 2 - elevation) / self.cell_rad).astype(np.intp).clip(0, rows - 1)
        return column * rows + row

    def hits_m(self, points_m: Cloud) -> Cloud:
        """What the laser met when it was aimed at these points, or zeros."""
        return self.points_m.reshape(3, -1).take(self.cells(points_m), axis=1)
