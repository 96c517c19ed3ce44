"""A piece of a wall's texture, addressed in millimetres."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Mask, Points
from protocol.wall import Pixels, Wall


@dataclass(frozen=True)
class View:
    """`pixels` lie at (`left_px`, `top_px`) in the wall's texture."""

    wall: Wall
    pixels: Pixels
    left_px: int = 0
    top_px: int = 0

    def sample(
        self,
        corner_mm: tuple[float, float],
        size_px: tuple[int, int],
        mm_per_px: float,
        *,
        grey: bool = False,
    ) -> Pixels:
        """A picture of `size_px` (width, height) whose top left corner lies at `corner_mm`.

        BGR, or one plane if `grey`. Past the edge the nearest pixel repeats, since devices sit in corners.
        """
        step = mm_per_px / self.wall.mm_per_px
        shrink = shrink_before(step)
        x, y = (mm / self.wall.mm_per_px for mm in corner_mm)
        x, y = x - self.left_px, y - self.top_px
        columns = _span(x, size_px[0] * step, shrink, self.pixels.shape[1])
        rows = _span(y, size_px[1] * step, shrink, self.pixels.shape[0])
        # Every other row is plenty for a quarter of the size, and reading them is most of the time.
        skip = 2 if shrink >= 4 else 1
        source: cv2.typing.MatLike = self.pixels[rows, columns][::skip]
        if grey:
            source = cv2.cvtColor(source, cv2.COLOR_BGR2GRAY)
        elif source.shape[2] == 4:
            source = cv2.cvtColor(source, cv2.COLOR_BGRA2BGR)
        across = shrink // skip
        source = shrunk(source, across)
        to_source = np.array(
            [
                [step / across, 0, (x - columns.start + step / 2) / across - 0.5],
                [0, step / shrink, (y - rows.start + (step + skip - 1) / 2) / shrink - 0.5],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(source, to_source, size_px, None, flags, cv2.BORDER_REPLICATE))

    def around(self, centre_mm: Points, side_px: int, mm_per_px: float, *, grey: bool = False) -> Pixels:
        """A square `sample` centred on one point."""
        x_mm, y_mm = centre_mm.tolist()
        half_mm = side_px * mm_per_px / 2
        return self.sample((x_mm - half_mm, y_mm - half_mm), (side_px, side_px), mm_per_px, grey=grey)

    def sees(self, points_mm: Points) -> Mask:
        """Which points lie on these pixels, and not on transparent ones."""
        at = np.floor(points_mm / self.wall.mm_per_px).astype(np.intp) - (self.left_px, self.top_px)
        seen: Mask = np.logical_and.reduce((at >= 0) & (at < self.pixels.shape[1::-1]), axis=1)
        if self.pixels.shape[2] == 4:
            seen[seen] = self.pixels[at[seen, 1], at[seen, 0], 3] > 0
        return seen


def _span(start: float, length: float, margin: int, limit: int) -> slice:
    first = min(max(math.floor(start) - margin, 0), limit - 1)
    return slice(first, min(max(math.ceil(start + length) + margin, first + 1), limit))


def shrink_before(step: float) -> int:
    """Bilinear sampling aliases beyond a step of 2, so pixels are first averaged by this power of two."""
    return 2 ** max(0, math.floor(math.log2(step)))


def shrunk(image: cv2.typing.MatLike, shrink: int) -> cv2.typing.MatLike:
    for _ in range(shrink.bit_length() - 1):
        height, width = (max(side // 2, 1) for side in image.shape[:2])
        image = cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return image
