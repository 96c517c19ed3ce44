"""Puts the pieces of a wall together into the blocks that the engine searches."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edge.engine.blocks import Block
from protocol.session import tile_cost_px
from protocol.wall import Pixels, Rect

SpoolRead = Callable[[int, Rect, Rect], Pixels]


@dataclass(eq=False, slots=True)
class Piece:
    """The part of a tile that no earlier tile covered: nearly always the whole of it."""

    rect: Rect
    fingerprint: int
    pixels: Pixels | None
    """None once they are spooled, or no longer needed."""
    spool_id: int | None = None
    blocks: list[int] = field(default_factory=list)
    """The blocks that need this piece and have yet to be searched."""
    cost_px: int = field(init=False)

    def __post_init__(self) -> None:
        self.cost_px = tile_cost_px(self.rect, 0)

    def within(self, needs: Rect, read_spool: SpoolRead) -> tuple[int, int, Pixels]:
        """The pixels that lie in `needs`, after where they begin in it."""
        left, top, right, bottom = self.rect
        x, y, held = left - needs.left, top - needs.top, self.pixels
        if held is not None and x >= 0 and y >= 0 and right <= needs.right and bottom <= needs.bottom:
            return x, y, held
        part = self.rect.within(needs)
        if held is None:
            assert self.spool_id is not None
            return max(x, 0), max(y, 0), read_spool(self.spool_id, self.rect, part)
        return max(x, 0), max(y, 0), held[part.slices_in(self.rect)]


class ReadyBlock(NamedTuple):
    block: Block
    pieces: list[Piece]

    def pixels(self, read_spool: SpoolRead) -> Pixels:
        """Those of `block.needs`; a view if one piece holds them all. Safe on any thread."""
        needs = self.block.needs
        parts = [piece.within(needs, read_spool) for piece in self.pieces]
        if len(parts) == 1:
            return parts[0][2]
        channels = max(pixels.shape[2] for _, _, pixels in parts)
        whole = np.empty((needs.height, needs.width, channels), np.uint8)
        for x, y, pixels in parts:
            height, width, own_channels = pixels.shape
            whole[y : y + height, x : x + width] = pixels if own_channels == channels else _opaque(pixels)
        return whole


class Assembly:
    """Counts the pixels that each block lacks. Pieces must not overlap."""

    def __init__(self, blocks: Sequence[Block], searched: Collection[int]) -> None:
        self._blocks = blocks
        self._missing_px = {b.number: b.needs.area_px for b in blocks if b.number not in searched}
        self._pieces: dict[int, list[Piece]] = {number: [] for number in self._missing_px}
        self._columns = sum(block.area.top_mm == blocks[0].area.top_mm for block in blocks)
        self._lefts, _, self._rights, _ = zip(*(b.needs for b in blocks[: self._columns]), strict=True)
        _, self._tops, _, self._bottoms = zip(*(b.needs for b in blocks[:: self._columns]), strict=True)

    def add(self, piece: Piece) -> list[ReadyBlock]:
        """The blocks that this piece completes."""
        left, top, right, bottom = piece.rect
        columns = range(bisect_right(self._rights, left), bisect_left(self._lefts, right))
        ready = []
        for row in range(bisect_right(self._bottoms, top), bisect_left(self._tops, bottom)):
            height = min(bottom, self._bottoms[row]) - max(top, self._tops[row])
            for column in columns:
                number = row * self._columns + column
                if number in self._missing_px:
                    piece.blocks.append(number)
                    self._pieces[number].append(piece)
                    width = min(right, self._rights[column]) - max(left, self._lefts[column])
                    self._missing_px[number] -= height * width
                    if not self._missing_px[number]:
                        del self._missing_px[number]
                        ready.append(ReadyBlock(self._blocks[number], self._pieces.pop(number)))
        return ready

    def waits_for_neighbours(self, piece: Piece) -> bool:
        return any(number in self._missing_px for number in piece.blocks)


def _opaque(bgr: Pixels) -> Pixels:
    return np.pad(bgr, ((0, 0), (0, 0), (0, 1)), constant_values=255)
