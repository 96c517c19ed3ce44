"""A wall as a rectangle in space."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from edge.arrays import Floats, Mask
from edge.scans.sphere import Cloud, Doubles
from protocol.room import Zone

THICKNESS_M = 0.05


@dataclass(frozen=True, eq=False)
class Face:
    """In the station's coordinates, and as seen from the station."""

    corner_m: Doubles
    """Top left."""
    right: Doubles
    down: Doubles
    width_m: float
    height_m: float
    on_floor: bool = True
    """Whether its lower edge is known to be the floor."""
    label: str = ""
    openings: tuple[Zone, ...] = ()
    """Those that came with it, where there is no depth to find them in."""

    @cached_property
    def normal(self) -> Doubles:
        """Into the room."""
        return np.cross(self.down, self.right)

    @property
    def distance_m(self) -> float:
        """From the scanner to its plane."""
        return -float(self.corner_m @ self.normal)

    def at(self, along_m: float | Doubles, down_m: float | Doubles = 0.0) -> Doubles:
        return self.corner_m + np.multiply.outer(along_m, self.right) + np.multiply.outer(down_m, self.down)

    def part(self, start_m: float, end_m: float) -> Self:
        return replace(self, corner_m=self.at(start_m), width_m=end_m - start_m)

    def shape(self, cell_m: float) -> tuple[int, int]:
        """Rows and columns."""
        return max(round(self.height_m / cell_m), 1), max(round(self.width_m / cell_m), 1)

    def lattice(self, cell_m: float, rows: range | None = None, columns: range | None = None) -> Cloud:
        """The centres of square cells, counted from the top left."""
        all_rows, all_columns = map(range, self.shape(cell_m))
        starts = self.at(0.0, (np.array(rows or all_rows) + 0.5) * cell_m).T
        steps = np.outer(self.right, (np.array(columns or all_columns) + 0.5) * cell_m)
        return np.add(starts.astype(np.float32)[:, :, None], steps.astype(np.float32)[:, None, :], order="C")

    def proud_m(self, hits_m: Cloud) -> Floats:
        """How far in front of the plane each ray ended. NaN where nothing came back."""
        proud_m = np.tensordot(self.normal.astype(np.float32), hits_m, 1) + np.float32(self.distance_m)
        return np.where(hits_m.any(axis=0), proud_m, np.float32(math.nan))

    def fronts(self, points_m: Doubles, near_m: float, far_m: float, beside_m: float = 0.0) -> Mask:
        """Which of n × 3 points lie, in plan, between those distances in front of the face."""
        along_m = points_m @ self.right - self.corner_m @ self.right
        proud_m = points_m @ self.normal + self.distance_m
        return (
            (along_m > -beside_m)
            & (along_m < self.width_m + beside_m)
            & (proud_m > near_m)
            & (proud_m < far_m)
        )

    def blocks(self, points_m: Doubles, eyes_m: Doubles | None = None) -> Mask:
        """Which of n × 3 points it hides, in plan, from the scanner or from as many other places."""
        eyes_m = np.zeros(3) if eyes_m is None else eyes_m
        start_m, end_m = eyes_m @ self.normal + self.distance_m, points_m @ self.normal + self.distance_m
        crosses = (start_m * end_m < 0) & (np.abs(end_m) > THICKNESS_M)
        share = start_m / np.where(crosses, start_m - end_m, 1)
        return crosses & self.fronts(eyes_m + share[:, None] * (points_m - eyes_m), -math.inf, math.inf)
