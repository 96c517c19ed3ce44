"""The looks that the learned filters take at a candidate, made ready for them."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats, kernel
from edge.vision.channels import LOG_LEVELS
from protocol.wall import Pixels


class Look(NamedTuple):
    side_px: int
    mm_per_px: float
    grey: bool = False

    @property
    def side_mm(self) -> float:
        return self.side_px * self.mm_per_px


GLANCE = Look(40, 4, grey=True)
CLOSE = Look(64, 2.5)
CONTEXT = Look(64, 8, grey=True)
EXPERT = Look(103, 2.2)

GREY_CHANNELS, COLOUR_CHANNELS = 2, 4

_FLAT_SPREAD, _FAINT_STEP = np.float32(0.02), np.float32(0.08)
_QUARTER, _TWO = np.float32(0.25), np.float32(2)


@kernel
def describe_grey(patches: Pixels) -> Floats:
    """Patches × side × side in; two channels of contrast out."""
    count, side, _ = patches.shape
    out = np.empty((count, side, side, GREY_CHANNELS), np.float32)
    light = np.empty(side * side, np.float32)
    for patch in range(count):
        levels, channels = patches[patch].ravel(), out[patch].ravel()
        for at in range(len(light)):
            light[at] = LOG_LEVELS[levels[at]]
        middle, gain = _middle_and_gain(light, side)
        for at in range(len(light)):
            channels[GREY_CHANNELS * at], channels[GREY_CHANNELS * at + 1] = _contrasts(
                light[at] - middle, gain
            )
    return out


@kernel
def describe_colour(patches: Pixels) -> Floats:
    """Patches × side × side × BGR in; the channels of `describe_grey` and two of hue out."""
    count, side, _, _ = patches.shape
    out = np.empty((count, side, side, COLOUR_CHANNELS), np.float32)
    light, redness, blueness = np.empty((3, side * side), np.float32)
    for patch in range(count):
        levels, channels = patches[patch].ravel(), out[patch].ravel()
        for at in range(len(light)):
            blue, green = LOG_LEVELS[levels[3 * at]], LOG_LEVELS[levels[3 * at + 1]]
            red = LOG_LEVELS[levels[3 * at + 2]]
            light[at], redness[at], blueness[at] = (
                (blue + green + green + red) * _QUARTER,
                red - green,
                blue - green,
            )
        middle, gain = _middle_and_gain(light, side)
        for at in range(len(light)):
            first = COLOUR_CHANNELS * at
            channels[first], channels[first + 1] = _contrasts(light[at] - middle, gain)
            channels[first + 2], channels[first + 3] = _TWO * redness[at], _TWO * blueness[at]
    return out


@kernel
def describe_photograph(patches: Pixels) -> Floats:
    """Patches × side × side × BGR, in and out: as filters that have learned from photographs expect them."""
    count, side, _, _ = patches.shape
    out = np.empty(patches.shape, np.float32)
    for patch in range(count):
        middle = patches[patch, side // 4 : side - side // 4, side // 4 : side - side // 4].copy().ravel()
        total = squares = np.int64(0)
        for level in middle:
            total += np.int64(level)
            squares += np.int64(level) * np.int64(level)
        mean = total / len(middle)
        spread = np.sqrt(max(squares / len(middle) - mean * mean, 0))
        values = (3 * np.tanh((np.arange(256) - mean) / (3.75 * (spread + 6)))).astype(np.float32)
        levels, channels = patches[patch].ravel(), out[patch].ravel()
        for at in range(len(levels)):
            channels[at] = values[levels[at]]
    return out


DESCRIBERS = {
    GLANCE: describe_grey,
    CLOSE: describe_colour,
    CONTEXT: describe_grey,
    EXPERT: describe_photograph,
}


@kernel
def _middle_and_gain(light: Floats, side: int) -> tuple[np.float32, np.float32]:
    """The mean of the patch's middle, and the gain that gives the whole a spread of about 1 round it."""
    first, last = side * 5 // 16, side * 11 // 16
    middle = np.float32(0)
    for row in range(first, last):
        for level in light[row * side + first : row * side + last]:
            middle += level
    middle /= np.float32((last - first) ** 2)
    squares = np.float32(0)
    for at in range(len(light)):
        squares += (light[at] - middle) * (light[at] - middle)
    return middle, np.float32(1 / (np.sqrt(squares / len(light)) + _FLAT_SPREAD))


@kernel
def _contrasts(step: np.float32, gain: np.float32) -> tuple[np.float32, np.float32]:
    """The second saturates, so that a dark door beside a faint plate cannot drown it."""
    return step * gain, _TWO * step / (abs(step) + _FAINT_STEP)
