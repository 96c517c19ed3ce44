"""Each wall's photograph, kept in tiles at the finest scale that the model looks at.

Crops alone would not do: a missed device has none, and it is the misses that review must find and
training must see.
"""

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np
import simplejpeg

from edge.textures import decode_image
from edge.vision.view import View, shrink_before, shrunk
from protocol.wall import Pixels, Rect, Wall

PHOTO_MM_PER_PX = 2.5
TILE_PX = 640
JPEG_QUALITY = 85
MISSING_GREY = 128


class PhotoTile(NamedTuple):
    rect: Rect
    """In the photograph's pixels."""
    jpeg: bytes


def photo_scale(wall: Wall) -> float:
    """Millimetres a pixel."""
    return max(PHOTO_MM_PER_PX, wall.mm_per_px)


def photo_rect(wall: Wall, part: Rect | None = None) -> Rect:
    """Where a part of the texture, or all of it, lies in the photograph. Parts that abut still do."""
    step = photo_scale(wall) / wall.mm_per_px
    return Rect(*(math.ceil(edge / step) for edge in part or wall.rect))


def photograph(view: View, part: Rect) -> list[PhotoTile]:
    """The tiles that show `part` of the texture."""
    scale, whole, tiles = photo_scale(view.wall), photo_rect(view.wall, part), []
    for top, left in product(
        range(whole.top, whole.bottom, TILE_PX), range(whole.left, whole.right, TILE_PX)
    ):
        rect = Rect(left, top, min(left + TILE_PX, whole.right), min(top + TILE_PX, whole.bottom))
        tiles.append(PhotoTile(rect, to_jpeg(_reduced(view, rect, scale / view.wall.mm_per_px))))
    return tiles


def _reduced(view: View, rect: Rect, step: float) -> Pixels:
    """Up to a source pixel out of place, unlike `View.sample`, but in a fraction of its time."""
    left, top, right, bottom = (round(edge * step) for edge in rect)
    left, top = min(left, view.wall.width_px - 1), min(top, view.wall.height_px - 1)
    source = view.pixels[top - view.top_px : bottom - view.top_px, left - view.left_px : right - view.left_px]
    reduced = cv2.resize(shrunk(source, shrink_before(step)), (rect.width, rect.height))
    return np.asarray(reduced, np.uint8)[..., :3]


def assemble(tiles: Iterable[PhotoTile], rect: Rect) -> Pixels:
    """That part of the photograph, in BGR, from the tiles that overlap it. Grey where there is none."""
    picture = np.full((rect.height, rect.width, 3), MISSING_GREY, np.uint8)
    for tile in tiles:
        shared = tile.rect.within(rect)
        picture[shared.slices_in(rect)] = decode_image(tile.jpeg)[shared.slices_in(tile.rect)]
    return picture


def to_jpeg(pixels: Pixels) -> bytes:
    return simplejpeg.encode_jpeg(np.ascontiguousarray(pixels), JPEG_QUALITY, "BGR", "420", fastdct=True)
