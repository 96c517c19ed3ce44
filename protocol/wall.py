"""A wall, and rectangles of its texture."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""Rows × columns × BGR, or BGRA where an alpha of 0 means that the scanner did not see the spot."""


class Rect(NamedTuple):
    """Whole pixels from the texture's top left. `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area_px(self) -> int:
        return (self.right - self.left) * (self.bottom - self.top)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def slices_in(self, outer: "Rect") -> tuple[slice, slice]:
        """Where this rectangle lies in an array that holds the pixels of `outer`."""
        left, top = outer[:2]
        return slice(self.top - top, self.bottom - top), slice(self.left - left, self.right - left)


@dataclass(frozen=True)
class Wall:
    """A head-on texture of one wall, as seen from inside the room."""

    name: str
    width_px: int
    height_px: int
    mm_per_px: float
    bottom_mm: float | None = None
    """Height of the texture's lower edge above the floor, where known."""
    ceiling_mm: float | None = None
    """Height of the ceiling above the floor, where known."""

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width_px, self.height_px)

    @property
    def area_m2(self) -> float:
        return self.width_px * self.height_px * (self.mm_per_px / 1000) ** 2

    def heights_mm(self, y_px: NDArray[np.float64]) -> NDArray[np.float64] | None:
        """Heights above the floor, or None where the floor's place is unknown."""
        if self.bottom_mm is None:
            return None
        return self.bottom_mm + (self.height_px - y_px) * self.mm_per_px
