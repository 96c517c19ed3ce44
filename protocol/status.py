"""How far a wall has come, as the survey stores it and monitors see it."""

from msgspec import Struct

from protocol.wall import Wall


class WallStatus(Struct, frozen=True):
    wall: Wall
    stored_px: int = 0
    """Pixels that are acknowledged, and so safe on disk."""
    searched: float = 0.0
    """The share of the wall that has been searched, from 0 to 1."""
    finished: bool = False
    arriving: bool = False
    """A sender is at work on it. A wall that is neither finished nor arriving is incomplete."""

    @property
    def missing_m2(self) -> float:
        return self.wall.area_m2 * (1 - self.stored_px / self.wall.rect.area_px)

    @property
    def shortfall(self) -> str:
        """What an unfinished wall lacks, in words."""
        if self.missing_m2 > 0:
            return f"{max(self.missing_m2, 0.01):.2f} m² missing"
        return f"{max((1 - self.searched) * self.wall.area_m2, 0.01):.2f} m² not searched"


class Patch(Struct, frozen=True):
    """A searched part of a wall's reduced picture. The corner is in that picture's pixels."""

    left: int
    top: int
    jpeg: bytes
