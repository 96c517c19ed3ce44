"""A wall with its devices marked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from edge.arrays import Points
from edge.vision.judge import Area
from edge.vision.view import View
from protocol.wall import Pixels, Wall

IGNORE = "ignore"
"""Marks a spot that is neither a device nor safe to call background."""


class Mark(NamedTuple):
    """One gang: its centre and size, from the texture's top left."""

    label: str
    x_px: float
    y_px: float
    w_px: float
    h_px: float


@dataclass(frozen=True)
class LabelledWall:
    wall: Wall
    pixels: Pixels
    marks: Sequence[Mark]

    @property
    def view(self) -> View:
        return View(self.wall, self.pixels)

    @property
    def area(self) -> Area:
        """All of it."""
        return Area(0, 0, self.wall.width_px * self.wall.mm_per_px, self.wall.height_px * self.wall.mm_per_px)

    def at_scale(self, mm_per_px: float) -> Self:
        """The same pixels, taken to be of another size."""
        return replace(self, wall=replace(self.wall, mm_per_px=mm_per_px))

    @property
    def centres_mm(self) -> Points:
        return np.array([(mark.x_px, mark.y_px) for mark in self.marks]).reshape(-1, 2) * self.wall.mm_per_px

    @property
    def sizes_mm(self) -> Points:
        return np.array([(mark.w_px, mark.h_px) for mark in self.marks]).reshape(-1, 2) * self.wall.mm_per_px
