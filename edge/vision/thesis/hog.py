"""Histograms of oriented gradients (3.2.1): undirected, with blocks of 2 × 2 cells and L2-Hys norms."""

from typing import Literal

import cv2
import numpy as np

from edge.arrays import Floats, Indices, kernel
from edge.vision.thesis.family import Family, Table
from edge.vision.thesis.picture import STRIDE_PX, WINDOW_PX, Picture

BINS = 9
BLOCK_VALUES = 2 * 2 * BINS
"""In the order cell row, cell column, bin."""
CLIP = np.float32(0.2)
_NOISE = np.float32(1)
_TINY = np.float32(1e-3)


class Hog(Family, frozen=True):
    """A table row is a block's left and top in the window, and one of its values."""

    TITLE = "HoG"
    VERSION = 1

    cell_px: Literal[8, 16] = 16
    block_stride_px: Literal[8, 16] = 8

    def whole_table(self) -> Table:
        starts = range(0, WINDOW_PX - 2 * self.cell_px + 1, self.block_stride_px)
        return np.array([(x, y, n) for y in starts for x in starts for n in range(BLOCK_VALUES)], np.uint8)

    def accepts(self, table: Table) -> bool:
        limits = WINDOW_PX - 2 * self.cell_px, WINDOW_PX - 2 * self.cell_px, BLOCK_VALUES - 1
        return table.dtype == np.uint8 and table.shape[1:] == (3,) and bool((table <= limits).all())

    def values(self, table: Table, picture: Picture, corners_px: Indices) -> Floats:
        radians = np.asarray(cv2.phase(picture.dx, picture.dy), np.float32)
        half_px = self.cell_px // 2
        blocks = _blocks(_corner_votes(radians, picture.magnitude, half_px), STRIDE_PX // half_px)
        return _gather(blocks, table, corners_px)


@kernel
def _corner_votes(radians: Floats, magnitude: Floats, half_px: int) -> Floats:
    """Rows of squares × (top, bottom) × columns of squares × (left, right) × bins.

    A pixel's share in a cell is linear across each square of half a cell. So its vote can be split among the
    square's corners once, and every block that overlaps the square is a weighted sum of those.
    """
    rows, columns = radians.shape[0] // half_px, radians.shape[1] // half_px
    votes = np.zeros((rows, 2, columns * 2 * BINS), np.float32)
    shares = ((np.arange(half_px) + 0.5) / half_px).astype(np.float32)
    line = np.empty(columns * 2 * BINS, np.float32)
    bins = np.empty((2, radians.shape[1]), np.uint32)
    parts = np.empty((2, radians.shape[1]), np.float32)
    for y in range(rows * half_px):
        _split_between_bins(radians[y], magnitude[y], bins[0], bins[1], parts[0], parts[1])
        line[:] = 0
        # Neighbouring pixels often share a bin. Visiting each square in turn keeps their sums from queueing.
        for step in range(half_px):
            for column in range(columns):
                x = np.uint64(column * half_px + step)
                for side in range(2):
                    at = np.uint64(column * 2 * BINS) + bins[side, x]
                    right = parts[side, x] * shares[step]
                    line[at] += parts[side, x] - right
                    line[at + np.uint64(BINS)] += right
        lower = shares[y % half_px]
        _add(votes[y // half_px, 0], line, np.float32(1) - lower)
        _add(votes[y // half_px, 1], line, lower)
    return votes.reshape(rows, 2, columns, 2, BINS)


@kernel
def _split_between_bins(
    radians: Floats, magnitude: Floats, first: Table, second: Table, to_first: Floats, to_second: Floats
) -> None:
    for x in range(len(radians)):
        place = radians[x] * np.float32(BINS / np.pi) + np.float32(BINS - 0.5)  # bin 0 is centred on 10°
        whole = np.floor(place)
        low = whole - np.float32(BINS) * np.floor((whole + np.float32(0.5)) * np.float32(1 / BINS))
        first[x] = np.int32(low)
        second[x] = np.int32(low + np.float32(1) if low < np.float32(BINS - 1) else np.float32(0))
        to_second[x] = magnitude[x] * (place - whole)
        to_first[x] = magnitude[x] - to_second[x]


@kernel
def _add(total: Floats, part: Floats, weight: np.float32) -> None:
    for at in range(len(total)):
        total[at] += part[at] * weight


@kernel
def _blocks(votes: Floats, squares_per_stride: int) -> Floats:
    """Rows × columns × values of the blocks at every stride."""
    rows = (votes.shape[0] - 4) // squares_per_stride + 1
    columns = (votes.shape[2] - 4) // squares_per_stride + 1
    # A cell's share at the five corners along a block's side.
    shares = np.array([[0.5, 1, 0.5, 0, 0], [0, 0, 0.5, 1, 0.5]], np.float32)
    blocks = np.zeros((rows, columns, BLOCK_VALUES), np.float32)
    band = np.empty(votes[0, 0].size, np.float32)
    for row in range(rows):
        for cell_row in range(2):
            band[:] = 0
            for edge in range(2 * cell_row, 2 * cell_row + 6):
                square, side = divmod(edge, 2)
                part = votes[row * squares_per_stride + square, side].ravel()
                _add(band, part, shares[cell_row, square + side])
            for column in range(columns):
                for cell_column in range(2):
                    for n in range(BINS):
                        total = np.float32(0)
                        for edge in range(2 * cell_column, 2 * cell_column + 6):
                            at = np.uint64((2 * column * squares_per_stride + edge) * BINS + n)
                            total += band[at] * shares[cell_column, (edge + 1) // 2]
                        blocks[row, column, (2 * cell_row + cell_column) * BINS + n] = total
        for column in range(columns):
            _normalise(blocks[row, column], _NOISE, CLIP)
            _normalise(blocks[row, column], _TINY, np.float32(1))
    return blocks


@kernel
def _normalise(block: Floats, slack: np.float32, limit: np.float32) -> None:
    squares = np.float32(0)
    for at in range(BLOCK_VALUES):
        squares += block[at] * block[at]
    gain = np.float32(1) / (np.sqrt(squares) + slack)
    for at in range(BLOCK_VALUES):
        block[at] = min(block[at] * gain, limit)


@kernel
def _gather(blocks: Floats, table: Table, corners_px: Indices) -> Floats:
    def place(x_px: int, y_px: int) -> int:
        return (y_px // STRIDE_PX * blocks.shape[1] + x_px // STRIDE_PX) * BLOCK_VALUES

    offsets = np.empty(len(table), np.uint32)
    for row in range(len(table)):
        offsets[row] = place(table[row, 0], table[row, 1]) + table[row, 2]
    values = np.empty((len(corners_px), len(table)), np.float32)
    for window in range(len(corners_px)):
        source = blocks.ravel()[place(corners_px[window, 0], corners_px[window, 1]) :]
        for row in range(len(table)):
            values[window, row] = source[offsets[row]]
    return values
