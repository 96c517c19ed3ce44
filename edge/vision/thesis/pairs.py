"""The families that compare two rectangles: gradient orientations (3.2.2), colour and alignment (3.2.3)."""

from typing import Annotated, ClassVar

import cv2
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from edge.arrays import Floats, Indices, kernel
from edge.model.manifest import Positive, Probability
from edge.vision.thesis.family import Family, Table
from edge.vision.thesis.picture import RIM_PX, WINDOW_PX, Picture, sobel
from protocol.wall import Pixels

ORIENTATIONS = 4

Side = Annotated[float, Meta(gt=0, le=1)]
"""A share of the window's side."""


class Pairs(Family, frozen=True):
    """A table row is two rectangles of (left, top, right, bottom) in the window, then a channel."""

    CHANNELS: ClassVar[int]

    pairs: Annotated[int, Meta(ge=1, le=10_000)] = 1500
    min_side: Side = 0.03
    max_side: Side = 1.0
    symmetric: Probability = 0.0
    """The share of pairs whose second rectangle mirrors the first."""

    def __post_init__(self) -> None:
        if self.min_side > self.max_side:
            raise ValueError("min_side is above max_side")

    def accepts(self, table: Table) -> bool:
        if table.dtype != np.uint8 or table.shape[1:] != (9,):
            return False
        starts, ends = table[:, [0, 1, 4, 5]], table[:, [2, 3, 6, 7]]
        return bool(((starts < ends) & (ends <= WINDOW_PX)).all() and (table[:, 8] < self.CHANNELS).all())


class Gof(Pairs, frozen=True):
    """Each pair gives one value for each reference orientation: 0°, 45°, 90° and 135°."""

    TITLE = "GoF"
    VERSION = 1
    VALUES_PER_ROW = ORIENTATIONS
    CHANNELS = 1

    max_side: Side = 0.4
    min_magnitude: Positive = 10

    def values(self, table: Table, picture: Picture, corners_px: Indices) -> Floats:
        channels = _similarities(picture.dx, picture.dy, picture.magnitude, np.float32(self.min_magnitude))
        return _share_differences(_integral(channels), table, corners_px)


class Luv(Pairs, frozen=True):
    """Channels L, u and v, in OpenCV's 8-bit scaling."""

    TITLE = "Luv"
    VERSION = 1
    CHANNELS = 3

    def values(self, table: Table, picture: Picture, corners_px: Indices) -> Floats:
        channels = cv2.cvtColor(picture.colours, cv2.COLOR_BGR2Luv)
        return _mean_differences(_integral(channels), table, corners_px)


class Alignment(Pairs, frozen=True):
    """The sizes of the grey picture's horizontal and vertical Sobel responses, in quarters to fit a byte."""

    TITLE = "H/V"
    VERSION = 1
    CHANNELS = 2

    min_response: Positive = 30

    def values(self, table: Table, picture: Picture, corners_px: Indices) -> Floats:
        grey = np.asarray(cv2.cvtColor(picture.blurred, cv2.COLOR_BGR2GRAY), np.uint8)
        channels = _upright_edges(grey, np.float32(self.min_response))
        return _mean_differences(_integral(channels), table, corners_px)


def _integral(channels: cv2.typing.MatLike) -> NDArray[np.int32]:
    return np.asarray(cv2.integral(channels, sdepth=cv2.CV_32S))


@kernel
def _similarities(dx: Floats, dy: Floats, magnitude: Floats, min_magnitude: np.float32) -> Pixels:
    """Equations 3.2 and 3.3, with 255 for 1."""
    across, down, lengths = dx.ravel(), dy.ravel(), magnitude.ravel()
    channels = np.empty(dx.size * ORIENTATIONS, np.uint8)
    half, root_half = np.float32(0.5), np.float32(0.5**0.5)
    for at in range(dx.size):
        gain = np.float32(255) / lengths[at] if lengths[at] >= min_magnitude else np.float32(0)
        x, y = across[at] * gain, down[at] * gain
        channels[ORIENTATIONS * at] = np.int32(abs(x) + half)
        channels[ORIENTATIONS * at + 1] = np.int32(abs(x + y) * root_half + half)
        channels[ORIENTATIONS * at + 2] = np.int32(abs(y) + half)
        channels[ORIENTATIONS * at + 3] = np.int32(abs(y - x) * root_half + half)
    return channels.reshape(*dx.shape, ORIENTATIONS)


@kernel
def _upright_edges(grey: Pixels, min_response: np.float32) -> Pixels:
    rows, columns = grey.shape[0] - 2 * RIM_PX, grey.shape[1] - 2 * RIM_PX
    channels = np.empty((rows, 2 * columns), np.uint8)
    for y in range(rows):
        above, line, below, out = grey[y + RIM_PX - 1], grey[y + RIM_PX], grey[y + RIM_PX + 1], channels[y]
        for x in range(columns):
            across, down = sobel(above, line, below, x)
            out[2 * x] = np.int32(abs(across) * np.float32(0.25)) if abs(across) > min_response else 0
            out[2 * x + 1] = np.int32(abs(down) * np.float32(0.25)) if abs(down) > min_response else 0
    return channels.reshape(rows, columns, 2)


@kernel
def _corner_offsets(integral: NDArray[np.int32], table: Table) -> NDArray[np.uint32]:
    """Pairs × 8 places in the flat integral, from a window's corner. Unsigned, so Numba tests no sign."""
    _, columns, channels = integral.shape
    offsets = np.empty((len(table), 8), np.uint32)
    for pair in range(len(table)):
        for corner in range(8):
            first = corner // 4 * 4
            x, y = table[pair, first + corner % 2 * 2], table[pair, first + 1 + corner % 4 // 2 * 2]
            offsets[pair, corner] = (y * columns + x) * channels + table[pair, 8]
    return offsets


@kernel
def _from_corner(integral: NDArray[np.int32], corner_px: Indices) -> NDArray[np.int32]:
    return integral.ravel()[(corner_px[1] * integral.shape[1] + corner_px[0]) * integral.shape[2] :]


@kernel
def _mean_differences(integral: NDArray[np.int32], table: Table, corners_px: Indices) -> Floats:
    at = _corner_offsets(integral, table)
    weights = np.empty((len(table), 2), np.float32)
    for pair in range(len(table)):
        for box in range(2):
            width = np.float32(table[pair, 4 * box + 2] - table[pair, 4 * box])
            weights[pair, box] = 1 / (width * np.float32(table[pair, 4 * box + 3] - table[pair, 4 * box + 1]))
    values = np.empty((len(corners_px), len(table)), np.float32)
    for window in range(len(corners_px)):
        sums = _from_corner(integral, corners_px[window])
        for n in range(len(table)):
            first = np.int32(sums[at[n, 0]] - sums[at[n, 1]] - sums[at[n, 2]] + sums[at[n, 3]])
            second = np.int32(sums[at[n, 4]] - sums[at[n, 5]] - sums[at[n, 6]] + sums[at[n, 7]])
            values[window, n] = np.float32(first) * weights[n, 0] - np.float32(second) * weights[n, 1]
    return values


@kernel
def _share_differences(integral: NDArray[np.int32], table: Table, corners_px: Indices) -> Floats:
    """Figure 3.2. A rectangle's area cancels out, and one with no gradients has shares of 0."""
    at = _corner_offsets(integral, table).reshape(-1, 4)
    boxes = np.empty(len(at) * ORIENTATIONS, np.int32)
    values = np.empty((len(corners_px), len(table) * ORIENTATIONS), np.float32)
    for window in range(len(corners_px)):
        sums = _from_corner(integral, corners_px[window])
        for box in range(len(at)):
            a, b, c, d = (
                np.uint64(at[box, 0]),
                np.uint64(at[box, 1]),
                np.uint64(at[box, 2]),
                np.uint64(at[box, 3]),
            )
            for orientation in range(ORIENTATIONS):
                k = np.uint64(orientation)
                boxes[ORIENTATIONS * box + orientation] = (
                    sums[a + k] - sums[b + k] - sums[c + k] + sums[d + k]
                )
        _subtract_shares(boxes, values[window])
    return values


@kernel
def _subtract_shares(boxes: NDArray[np.int32], out: Floats) -> None:
    for pair in range(len(out) // ORIENTATIONS):
        at = 2 * ORIENTATIONS * pair
        first = second = np.float32(0)
        for k in range(ORIENTATIONS):
            first += np.float32(boxes[at + k])
            second += np.float32(boxes[at + ORIENTATIONS + k])
        one = np.float32(1)
        first, second = one / max(first, one), one / max(second, one)
        for k in range(ORIENTATIONS):
            share = np.float32(boxes[at + k]) * first
            out[ORIENTATIONS * pair + k] = share - np.float32(boxes[at + ORIENTATIONS + k]) * second
