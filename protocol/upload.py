"""A wall, ready to be sent."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from protocol.errors import WallscanError
from protocol.messages import Encoding, Payload
from protocol.wall import Pixels, Rect, Wall

DEFAULT_TILE_PX = 1024


class TileData(NamedTuple):
    rect: Rect
    encoding: Encoding
    payload: Payload

    @classmethod
    def raw(cls, rect: Rect, pixels: Pixels) -> Self:
        """From the BGR or BGRA pixels of `rect`."""
        return cls(rect, "bgr" if pixels.shape[2] == 3 else "bgra", pixels.tobytes())


@dataclass(frozen=True)
class Upload:
    wall: Wall
    source: str
    """The same text whenever these pixels are sent, and never for others: a hash, or a scan's id."""
    tiles: Callable[[], Iterable[TileData]]
    """Called again after a broken link, when it must give the same tiles in the same order."""
    replace: bool = False
    """Take the place of a different wall of the same name."""

    @classmethod
    def of(cls, wall: Wall, pixels: Pixels, tile_px: int = DEFAULT_TILE_PX, *, replace: bool = False) -> Self:
        shapes = [(wall.height_px, wall.width_px, channels) for channels in (3, 4)]
        if pixels.dtype != np.uint8 or pixels.shape not in shapes:
            raise WallscanError(
                f"{wall.name} needs uint8 pixels of shape {shapes[0]} or {shapes[1]}, "
                f"not {pixels.dtype} of shape {pixels.shape}"
            )
        source = source_of(np.ascontiguousarray(pixels).data)
        return cls(wall, source, lambda: cut_tiles(pixels, tile_px), replace)


def source_of(data: Payload) -> str:
    return hashlib.sha256(data).hexdigest()


def tile_rects(width_px: int, height_px: int, tile_px: int) -> Iterator[Rect]:
    """Squares in rows from the top left, cut short at the edges."""
    if tile_px < 1:
        raise WallscanError(f"a tile cannot be {tile_px} pixels wide")
    for top in range(0, height_px, tile_px):
        bottom = min(top + tile_px, height_px)
        for left in range(0, width_px, tile_px):
            yield Rect(left, top, min(left + tile_px, width_px), bottom)


def cut_tiles(pixels: Pixels, tile_px: int) -> Iterator[TileData]:
    for rect in tile_rects(pixels.shape[1], pixels.shape[0], tile_px):
        yield TileData.raw(rect, pixels[rect.slices])
