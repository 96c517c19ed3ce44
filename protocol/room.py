"""Where a scanned wall stands: in its station's coordinates, which the station's pose puts in a frame."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = tuple[float, float, float]
ZoneKind: TypeAlias = Literal["door", "window", "covered", "hidden", "coarse"]


@dataclass(frozen=True)
class Pose:
    rotation: tuple[float, float, float, float] = (1.0, 0.0, 0.0, 0.0)
    """A quaternion: w, x, y, z."""
    translation_m: Vector = (0.0, 0.0, 0.0)

    @property
    def matrix(self) -> NDArray[np.float64]:
        w, x, y, z = np.divide(self.rotation, np.linalg.norm(self.rotation))
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        return np.eye(3) + 2 * w * cross + 2 * cross @ cross

    def apply(self, points_m: ArrayLike) -> NDArray[np.float64]:
        """From the station's coordinates to the frame's. The last axis is x, y, z."""
        return np.asarray(points_m, np.float64) @ self.matrix.T + self.translation_m


@dataclass(frozen=True)
class Room:
    """What the scanner saw from one station."""

    name: str
    scan: str
    """Names the measurements. The same under another file name, and after registration."""
    walls: int
    pose: Pose = Pose()
    frame: str | None = None
    """The same for stations that are registered to each other. None for one that stands alone."""
    stand_m: Vector | None = None
    """The best place for one more scan, in the station's coordinates, if there is more to see."""


class Zone(NamedTuple):
    """A part of a wall, from its texture's top left.

    `covered`: behind something that stands against the wall. `hidden`: out of this station's sight.
    `coarse`: searched, but seen too coarsely to trust.
    """

    kind: ZoneKind
    left_mm: int
    top_mm: int
    right_mm: int
    bottom_mm: int


class Relief(NamedTuple):
    """A part of a texture that shows something in front of the wall, such as a surface box."""

    proud_mm: int
    left_mm: int
    top_mm: int
    right_mm: int
    bottom_mm: int


@dataclass(frozen=True)
class Place:
    """A wall's texture in its station's coordinates, whose origin is the scanner."""

    corner_m: Vector
    """The top left corner."""
    right: Vector
    down: Vector
    step_deg: float
    """The angle between the samples of colour that the texture was made from."""
    reliefs: tuple[Relief, ...] = ()
    """Where several overlap, the first counts."""

    @property
    def normal(self) -> NDArray[np.float64]:
        """Into the room."""
        return np.cross(self.down, self.right)

    def on_wall_m(self, x_mm: ArrayLike, y_mm: ArrayLike) -> NDArray[np.float64]:
        offsets_mm = np.multiply.outer(x_mm, self.right) + np.multiply.outer(y_mm, self.down)
        return offsets_mm / 1000 + self.corner_m

    def seen_m(self, x_mm: float, y_mm: float) -> NDArray[np.float64]:
        """The point that the texture shows there. What stands proud is nearer along the scanner's ray."""
        point_m = self.on_wall_m(x_mm, y_mm)
        for proud_mm, left_mm, top_mm, right_mm, bottom_mm in self.reliefs:
            if left_mm <= x_mm < right_mm and top_mm <= y_mm < bottom_mm:
                return point_m * (1 + proud_mm / 1000 / (point_m @ self.normal))
        return point_m


class Failure(NamedTuple):
    """A scan that gave no room."""

    room: str
    reason: str


def free_name(name: str, taken: Iterable[str]) -> str:
    """Two scans of one name are two rooms. Case does not tell them apart, since names become files."""
    keys = {other.casefold() for other in taken}
    names = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return next(name for name in names if name.casefold() not in keys)
