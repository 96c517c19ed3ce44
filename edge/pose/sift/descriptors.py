"""Each keypoint's orientations, and for each of them 4 × 4 histograms of 8 gradient directions.

Gradients are taken on a patch resampled to the keypoint's size, so every keypoint costs the same.
"""

import numpy as np

from edge.arrays import Floats, kernel
from edge.pose.arrays import Places, Reals
from edge.pose.sift.keypoints import FIRST_BLUR_PX, LAYERS

LENGTH = 128
SAMPLE_STEP = 0.75
"""In keypoint sizes. Four samples make one cell of the descriptor."""
SIDE = 20
ORIENTATION_SIDE = 12
ORIENTATION_BINS = 36
MAX_ORIENTATIONS = 2
SECOND_PEAK = 0.8
MAX_ENTRY = 0.2


def _bell(side: int, width: float) -> Floats:
    return np.exp(-((np.arange(side) - (side - 1) / 2) ** 2) / (2 * width**2)).astype(np.float32)


_ORIENTATION_BELL = _bell(ORIENTATION_SIDE, 1.5 / SAMPLE_STEP)
_CELL_SHARES = _bell(SIDE, 8) * np.maximum(
    1 - np.abs((np.arange(SIDE) - 3.5) / 4 - np.arange(4)[:, None]), 0
).astype(np.float32)
"""What each of the four cells along a side takes from each sample."""


@kernel
def describe(blurred: Floats, keypoints: Reals) -> tuple[Places, Places, Floats]:
    """Places, arrows and descriptors for one octave's pictures and keypoints."""
    most = MAX_ORIENTATIONS * len(keypoints)
    places, arrows = np.empty(most, np.complex128), np.empty(most, np.complex128)
    descriptors = np.zeros((most, LENGTH), np.float32)
    count = 0
    for index in range(len(keypoints)):
        place, layer = complex(keypoints[index, 0], keypoints[index, 1]), keypoints[index, 2]
        picture, size_px = blurred[round(layer)], FIRST_BLUR_PX * 2 ** (layer / LAYERS)
        strengths, turns = _gradients(picture, place, complex(size_px), ORIENTATION_SIDE)
        for turn in _orientations(strengths, turns):
            arrow = size_px * np.exp(2j * np.pi * turn)
            places[count], arrows[count] = place, arrow
            strengths, turns = _gradients(picture, place, arrow, SIDE)
            _fill(descriptors[count], strengths, turns)
            count += 1
    return places[:count], arrows[:count], descriptors[:count]


@kernel
def _gradients(picture: Floats, centre: complex, arrow: complex, side: int) -> tuple[Floats, Floats]:
    """Strengths, and directions in turns from the arrow's, in rows of `side + 2` of which two are spare."""
    stride = side + 2
    patch = _resample(picture, centre, arrow * SAMPLE_STEP, stride)
    left, right, above, below = patch[stride:], patch[stride + 2 :], patch[1:], patch[2 * stride + 1 :]
    strengths, turns = np.empty(side * stride - 2, np.float32), np.empty(side * stride - 2, np.float32)
    for index in range(len(turns)):
        dx, dy = right[index] - left[index], below[index] - above[index]
        strengths[index] = np.sqrt(dx * dx + dy * dy)
        slope = min(abs(dx), abs(dy)) / (max(abs(dx), abs(dy)) + np.float32(1e-12))
        turn = slope * (np.float32(0.1685) - np.float32(0.0435) * slope)  # the arctangent, within 0.3°
        turn = np.float32(0.25) - turn if abs(dy) > abs(dx) else turn
        turn = np.float32(0.5) - turn if dx < 0 else turn
        turns[index] = np.float32(1) - turn if dy < 0 else turn
    return strengths, turns


@kernel
def _resample(picture: Floats, centre: complex, step: complex, side: int) -> Floats:
    height, width = picture.shape
    corner = centre - step * (1 + 1j) * (side - 1) / 2
    step_x, step_y = np.float32(step.real), np.float32(step.imag)
    last_x, last_y = np.float32(width - 1.01), np.float32(height - 1.01)
    xs, ys = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    for row in range(side):
        start_x, start_y = np.float32(corner.real - row * step_y), np.float32(corner.imag + row * step_x)
        for column in range(side):
            xs[row * side + column] = start_x + np.float32(column) * step_x
            ys[row * side + column] = start_y + np.float32(column) * step_y
    flat, patch = picture.ravel(), np.empty(side * side, np.float32)
    one, down = np.uint32(1), np.uint32(width)  # unsigned indices need no check for wrapping
    for index in range(side * side):
        x, y = min(max(xs[index], np.float32(0)), last_x), min(max(ys[index], np.float32(0)), last_y)
        left, top = np.uint32(x), np.uint32(y)
        at, across = top * down + left, x - np.float32(left)
        upper = flat[at] + across * (flat[at + one] - flat[at])
        lower = flat[at + down] + across * (flat[at + down + one] - flat[at + down])
        patch[index] = upper + (y - np.float32(top)) * (lower - upper)
    return patch


@kernel
def _orientations(strengths: Floats, turns: Floats) -> list[float]:
    """The commonest gradient directions, in turns."""
    bins = ORIENTATION_BINS
    votes = np.zeros(bins + 2, np.float32)
    for row in range(ORIENTATION_SIDE):
        for column in range(ORIENTATION_SIDE):
            index = row * (ORIENTATION_SIDE + 2) + column
            vote = strengths[index] * _ORIENTATION_BELL[row] * _ORIENTATION_BELL[column]
            low = np.uint32(turns[index] * np.float32(bins))
            upper = vote * (turns[index] * np.float32(bins) - np.float32(low))
            votes[low] += vote - upper
            votes[low + np.uint32(1)] += upper
    votes[0] += votes[bins]
    votes[1] += votes[bins + 1]
    votes = votes[:bins]
    smooth = np.empty(bins)
    for at in range(bins):
        near, far = votes[at - 1] + votes[at + 1 - bins], votes[at - 2] + votes[at + 2 - bins]
        smooth[at] = 6 * votes[at] + 4 * near + far
    found: list[float] = []
    needed = 0.0
    for _ in range(MAX_ORIENTATIONS):
        best, best_turn = needed, -1.0
        for at in range(bins):
            before, here, after = smooth[at - 1], smooth[at], smooth[at + 1 - bins]
            if here > max(before, best) and here >= after:
                turn = (at + (before - after) / (2 * (before - 2 * here + after))) / bins % 1
                if turn not in found:
                    best, best_turn = here, turn
        if best_turn < 0:
            break
        found.append(best_turn)
        needed = SECOND_PEAK * best
    return found


@kernel
def _fill(descriptor: Floats, strengths: Floats, turns: Floats) -> None:
    directions = np.zeros((SIDE, SIDE * 8), np.float32)
    for row in range(SIDE):
        for column in range(SIDE):
            index = row * (SIDE + 2) + column
            low = np.int32(turns[index] * np.float32(8))
            upper = strengths[index] * (turns[index] * np.float32(8) - np.float32(low))
            directions[row, 8 * column + (low & 7)] = strengths[index] - upper
            directions[row, 8 * column + ((low + 1) & 7)] = upper
    band = np.empty(SIDE * 8, np.float32)
    for cell_y in range(4):
        band[:] = 0
        for row in range(4 * cell_y, 4 * cell_y + 8):
            share, line = _CELL_SHARES[cell_y, row], directions[row]
            for index in range(len(band)):
                band[index] += share * line[index]
        for cell_x in range(4):
            for direction in range(8):
                total = np.float32(0)
                for column in range(4 * cell_x, 4 * cell_x + 8):
                    total += _CELL_SHARES[cell_x, column] * band[8 * column + direction]
                descriptor[32 * cell_y + 8 * cell_x + direction] = total
    for ceiling in (np.float32(MAX_ENTRY), np.float32(1)):
        squares = np.float32(1e-20)
        for index in range(LENGTH):
            squares += descriptor[index] ** 2
        for index in range(LENGTH):
            descriptor[index] = min(descriptor[index] / np.sqrt(squares), ceiling)
