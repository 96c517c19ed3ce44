"""A wall's reduced picture, made and stored in patches so that it can fill in as the wall is searched."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from edge.survey.photos import to_jpeg
from protocol.status import Patch
from protocol.wall import Pixels, Rect, Wall

PICTURE_MM_PER_PX = 16


def picture_size(wall: Wall) -> tuple[int, int]:
    """Width and height."""
    step = PICTURE_MM_PER_PX / wall.mm_per_px
    return math.ceil(wall.width_px / step), math.ceil(wall.height_px / step)


def make_patch(wall: Wall, part: Rect, pixels: Pixels) -> Patch:
    """From the `pixels` of that `part` of the wall. It samples, since averaging would read every pixel."""
    step = PICTURE_MM_PER_PX / wall.mm_per_px
    left, top = round(part.left / step), round(part.top / step)
    size = max(math.ceil(part.right / step) - left, 1), max(math.ceil(part.bottom / step) - top, 1)
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_LINEAR)
    if small.shape[2] == 4:
        small = np.where(small[..., 3:] > 0, small[..., :3], 0)
    return Patch(left, top, to_jpeg(np.asarray(small, np.uint8)))


def compose(wall: Wall, patches: Iterable[Patch]) -> Pixels:
    """BGRA, transparent where there is no patch yet."""
    width, height = picture_size(wall)
    picture = np.zeros((height, width, 4), np.uint8)
    for patch in sorted(patches, key=lambda patch: (patch.top, patch.left)):
        part = np.asarray(cv2.imdecode(np.frombuffer(patch.jpeg, np.uint8), cv2.IMREAD_COLOR))
        place = picture[patch.top :, patch.left :][: len(part), : part.shape[1]]
        place[..., :3] = part[: len(place), : place.shape[1]]
        place[..., 3] = 255
    return picture
