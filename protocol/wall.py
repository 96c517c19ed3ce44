"""A wall, and rectangles of its texture."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from protocol.room import Place, Room, Vector, Zone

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

    def within(self, other: "Rect") -> "Rect":
        """The part that lies in `other`, which it must overlap."""
        left, top, right, bottom = other
        return Rect(
            max(self.left, left), max(self.top, top), min(self.right, right), min(self.bottom, bottom)
        )

    def slices_in(self, outer: "Rect") -> tuple[slice, slice]:
        """Where this rectangle lies in an array that holds the pixels of `outer`."""
        left, top = outer[:2]
        return slice(self.top - top, self.bottom - top), slice(self.left - left, self.right - left)


class Location(NamedTuple):
    along_mm: float
    """From the wall's left end."""
    height_mm: float | None
    """Above the floor."""
    position_m: Vector | None
    """In the frame of the wall's scan."""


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
    room: Room | None = None
    place: Place | None = None
    """A wall from a scan has both a room and a place, and its name begins with its room's."""
    openings: tuple[Zone, ...] = ()
    unseen: tuple[Zone, ...] = ()
    """Where, outside the openings, finding no device does not mean that there is none."""

    @property
    def label(self) -> str:
        """Its name within its room."""
        return self.name.removeprefix(self.room.name).strip() if self.room else self.name

    @property
    def size_mm(self) -> tuple[float, float]:
        return self.width_px * self.mm_per_px, self.height_px * self.mm_per_px

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width_px, self.height_px)

    @property
    def area_m2(self) -> float:
        return self.width_px * self.height_px * (self.mm_per_px / 1000) ** 2

    def in_room(self, room: Room) -> Self:
        """Under that room's name and pose."""
        return replace(self, name=f"{room.name} {self.label}", room=room)

    def heights_mm(self, y_px: NDArray[np.float64]) -> NDArray[np.float64] | None:
        """Heights above the floor, or None where the floor's place is unknown."""
        if self.bottom_mm is None:
            return None
        return self.bottom_mm + (self.height_px - y_px) * self.mm_per_px

    def locate(self, x_px: float, y_px: float) -> Location:
        """Where the thing is that the texture shows there, without the parallax of a surface box."""
        x_mm, y_mm, position_m = x_px * self.mm_per_px, y_px * self.mm_per_px, None
        if self.room and self.place:
            seen_m = self.place.seen_m(x_mm, y_mm)
            x_mm, y_mm = (
                1000 * (seen_m - self.place.corner_m) @ np.transpose([self.place.right, self.place.down])
            ).tolist()
            x, y, z = self.room.pose.apply(seen_m).tolist()
            position_m = x, y, z
        height_mm = None if self.bottom_mm is None else self.bottom_mm + self.size_mm[1] - y_mm
        return Location(x_mm, height_mm, position_m)
