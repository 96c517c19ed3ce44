"""A hash of a wall's pixels that does not depend on how they were cut into tiles.

Every sample is weighted by a hash of its place, so the fingerprints of a wall's parts add up to the wall's.
It tells pictures apart; it is no defence against a forger.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from edge.arrays import kernel
from protocol.wall import Pixels

MODULUS = 2**63
"""Small enough for SQLite's signed integers."""


def fingerprint(pixels: Pixels, left_px: int = 0, top_px: int = 0) -> int:
    """Of `pixels` at that place in a wall. Opaque BGRA gives the same as BGR."""
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1)
    rows.flags.writeable = False  # so that one compiled kernel serves every caller
    return int(_weighted_sum(rows, pixels.shape[2], left_px, top_px)) % MODULUS


def combined(fingerprints: Iterable[int]) -> int:
    return sum(fingerprints) % MODULUS


@kernel
def _scramble(number: int) -> np.uint64:
    """SplitMix64's output function."""
    bits = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def _weighted_sum(rows: NDArray[np.uint8], channels: int, left_px: int, top_px: int) -> np.uint64:
    weights = np.empty(rows.shape[1], np.uint32)
    for x in range(rows.shape[1] // channels):
        for channel in range(channels):
            weights[x * channels + channel] = np.uint32(_scramble(8 * (left_px + x) + 2 * channel))
    total = np.uint64(0)
    for y in range(len(rows)):
        row, row_total = rows[y], np.uint64(0)
        for column in range(len(row)):
            # Inverted, an opaque alpha adds nothing.
            row_total += np.uint64(weights[column]) * np.uint64(row[column] ^ np.uint8(255))
        total += row_total * (_scramble(2 * (top_px + y) + 1) | np.uint64(1))
    return total
