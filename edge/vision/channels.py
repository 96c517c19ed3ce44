"""The screen's view of a wall: eight channels, summed in cells into one integral image."""

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, kernel
from protocol.wall import Pixels

CHANNELS = ("brightness", "across", "down", "diagonal", "strength", "spots", "rightwards", "downwards")
CHANNEL_COUNT = len(CHANNELS)
STRENGTH = CHANNELS.index("strength")

LOG_LEVELS: Floats = np.log(np.arange(256, dtype=np.float32) + 12)
"""Differences of these barely change with exposure. The offset keeps noise in the dark from counting."""

_FAINT_EDGE = np.float32(0.03)
_UNITS = np.float32(256)
_FOUR = np.float32(4)


@kernel
def integral_channels(grey: Pixels) -> NDArray[np.uint32]:
    """(rows + 1) × (columns + 1) × channels over cells of 2 × 2 pixels.

    The outermost ring of `grey` only feeds gradients. Sums wrap round, which leaves box sums exact.
    """
    rows, columns = (grey.shape[0] - 2) // 2, (grey.shape[1] - 2) // 2
    light = np.empty(grey.shape, np.float32)
    for y in range(grey.shape[0]):
        for x in range(grey.shape[1]):
            light[y, x] = LOG_LEVELS[grey[y, x]]
    integral = np.empty((rows + 1, columns + 1, CHANNEL_COUNT), np.uint32)
    integral[0], integral[:, 0] = 0, 0
    upper = np.empty((2 * columns, CHANNEL_COUNT), np.int32)
    lower = np.empty_like(upper)
    for row in range(rows):
        y = 2 * row + 1
        _describe_line(light[y - 1], light[y], light[y + 1], upper.ravel())
        _describe_line(light[y], light[y + 1], light[y + 2], lower.ravel())
        _add_row(upper.ravel(), lower.ravel(), integral[row].ravel(), integral[row + 1].ravel())
    return integral


@kernel
def _describe_line(above: Floats, line: Floats, below: Floats, out: NDArray[np.int32]) -> None:
    for x in range(len(line) - 2):
        centre = line[x + 1]
        dx, dy = line[x + 2] - line[x], below[x + 1] - above[x + 1]
        spot = abs(line[x] + line[x + 2] + above[x + 1] + below[x + 1] - _FOUR * centre)
        strength = abs(dx) + abs(dy)
        # Edges saturate early, so a white plate on a white wall looks much like one on a dark wall.
        gain = _UNITS / (strength + _FAINT_EDGE)
        at = x * CHANNEL_COUNT
        out[at] = np.int32(centre * _UNITS)
        out[at + 1] = np.int32(abs(dx) * gain)
        out[at + 2] = np.int32(abs(dy) * gain)
        out[at + 3] = np.int32((abs(dx + dy) - abs(dx - dy)) * gain)
        out[at + 4] = np.int32(np.sqrt(strength) * _UNITS)
        out[at + 5] = np.int32(spot * _UNITS / (spot + _FAINT_EDGE))
        out[at + 6] = np.int32(dx * gain)
        out[at + 7] = np.int32(dy * gain)


@kernel
def _add_row(
    upper: NDArray[np.int32], lower: NDArray[np.int32], above: NDArray[np.uint32], out: NDArray[np.uint32]
) -> None:
    step = CHANNEL_COUNT
    for column in range(len(out) // step - 1):
        for channel in range(step):
            at = 2 * step * column + channel
            out[step * (column + 1) + channel] = upper[at] + upper[at + step] + lower[at] + lower[at + step]
    for at in range(len(out) - step):
        out[at + step] += out[at]
    for at in range(len(out)):
        out[at] += above[at]
