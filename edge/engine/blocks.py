"""Cuts a wall into the blocks that are searched one at a time.

The cut depends on the wall and the model alone. That is why tiling cannot change a detection.
"""

import math
from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

from edge.vision.judge import Area
from protocol.wall import Rect, Wall

BLOCK_MM = 1280
MAX_BLOCK_PX = 4096
GRID_MM = 32
"""Blocks start on multiples of this, so that windows lie on one grid across the wall."""


class Block(NamedTuple):
    number: int
    area: Area
    """Where this block looks for devices. The areas of a wall's blocks cover it without overlap."""
    needs: Rect
    """The pixels that searching the area reads."""


class BlockGrid:
    """A wall's blocks, in rows from the top left."""

    def __init__(self, wall: Wall, reach_mm: float) -> None:
        scale = wall.mm_per_px
        self._x_cuts_mm = _cuts_mm(wall.width_px, scale)
        self._y_cuts_mm = _cuts_mm(wall.height_px, scale)
        self.blocks: list[Block] = []
        for top_mm, bottom_mm in pairwise(self._y_cuts_mm):
            for left_mm, right_mm in pairwise(self._x_cuts_mm):
                needs = Rect(
                    max(math.floor((left_mm - reach_mm) / scale), 0),
                    max(math.floor((top_mm - reach_mm) / scale), 0),
                    min(math.ceil((right_mm + reach_mm) / scale), wall.width_px),
                    min(math.ceil((bottom_mm + reach_mm) / scale), wall.height_px),
                )
                self.blocks.append(Block(len(self.blocks), Area(left_mm, top_mm, right_mm, bottom_mm), needs))

    def near(self, area: Area, distance_mm: float) -> list[Block]:
        """The blocks whose areas come within `distance_mm` of `area` on both axes."""
        columns = _between(self._x_cuts_mm, area.left_mm - distance_mm, area.right_mm + distance_mm)
        rows = _between(self._y_cuts_mm, area.top_mm - distance_mm, area.bottom_mm + distance_mm)
        return [self.blocks[row * (len(self._x_cuts_mm) - 1) + column] for row in rows for column in columns]


def _cuts_mm(length_px: int, mm_per_px: float) -> list[int]:
    """Near-equal parts, so that no sliver pays a whole block's overhead."""
    steps = math.ceil(length_px * mm_per_px / GRID_MM)
    parts = min(math.ceil(steps * GRID_MM / min(BLOCK_MM, MAX_BLOCK_PX * mm_per_px)), steps)
    return [part * steps // parts * GRID_MM for part in range(parts + 1)]


def _between(cuts_mm: list[int], low_mm: float, high_mm: float) -> range:
    return range(
        max(bisect_left(cuts_mm, low_mm) - 1, 0), min(bisect_right(cuts_mm, high_mm), len(cuts_mm) - 1)
    )
