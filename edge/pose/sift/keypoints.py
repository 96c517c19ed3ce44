"""Extrema of the difference of Gaussians in one octave, to a fraction of a pixel."""

import numpy as np

from edge.arrays import Floats, kernel
from edge.pose.arrays import Reals

LAYERS = 3
"""Scales an octave. Finding their extrema takes three more blurred pictures."""
FIRST_BLUR_PX = 1.2
BORDER_PX = 4
MIN_CONTRAST = 0.009
"""Of the picture's range. Lower than Lowe's: most false matches are caught later, by their place."""
MAX_EDGE_RATIO = 12.0


@kernel
def find_keypoints(differences: Floats) -> Reals:
    """n × (x, y, layer, contrast) from layers × height × width."""
    _, height, width = differences.shape
    found = []
    peaks = np.zeros(width, np.bool_)
    for layer in range(1, LAYERS + 1):
        for y in range(BORDER_PX, height - BORDER_PX):
            above, row, below = differences[layer, y - 1], differences[layer, y], differences[layer, y + 1]
            finer, coarser = differences[layer - 1, y], differences[layer + 1, y]
            count = 0
            for left in range(width - 2):  # without branches, so that it runs on vectors
                x = left + 1
                high = max(row[left], row[left + 2], above[x], below[x], finer[x], coarser[x])
                low = min(row[left], row[left + 2], above[x], below[x], finer[x], coarser[x])
                peak = ((row[x] >= high) | (row[x] <= low)) & (abs(row[x]) > np.float32(0.8 * MIN_CONTRAST))
                peaks[x] = peak
                count += peak
            for x in range(BORDER_PX, width - BORDER_PX if count else 0):
                if peaks[x] and _is_extreme(differences, layer, y, x):
                    keypoint = _settle(differences, layer, y, x)
                    if keypoint[3] >= MIN_CONTRAST:
                        found.append(keypoint)
    keypoints = np.empty((len(found), 4))
    for index, keypoint in enumerate(found):
        for column in range(4):
            keypoints[index, column] = keypoint[column]
    return keypoints


@kernel
def _is_extreme(differences: Floats, layer: int, y: int, x: int) -> bool:
    value = differences[layer, y, x]
    for other_layer in range(layer - 1, layer + 2):
        for other_y in range(y - 1, y + 2):
            for other_x in range(x - 1, x + 2):
                if (differences[other_layer, other_y, other_x] - value) * value > 0:
                    return False
    return True


@kernel
def _settle(d: Floats, s: int, y: int, x: int) -> tuple[float, float, float, float]:
    """The top of the quadratic through the neighbours. Its contrast is 0 on an edge, or if it runs away."""
    for _ in range(5):
        twice = 2.0 * d[s, y, x]
        dx = (d[s, y, x + 1] - d[s, y, x - 1]) / 2
        dy = (d[s, y + 1, x] - d[s, y - 1, x]) / 2
        ds = (d[s + 1, y, x] - d[s - 1, y, x]) / 2
        xx = d[s, y, x + 1] + d[s, y, x - 1] - twice
        yy = d[s, y + 1, x] + d[s, y - 1, x] - twice
        ss = d[s + 1, y, x] + d[s - 1, y, x] - twice
        xy = (d[s, y + 1, x + 1] - d[s, y + 1, x - 1] - d[s, y - 1, x + 1] + d[s, y - 1, x - 1]) / 4
        xs = (d[s + 1, y, x + 1] - d[s + 1, y, x - 1] - d[s - 1, y, x + 1] + d[s - 1, y, x - 1]) / 4
        ys = (d[s + 1, y + 1, x] - d[s + 1, y - 1, x] - d[s - 1, y + 1, x] + d[s - 1, y - 1, x]) / 4
        # Cramer's rule on the symmetric Hessian.
        cxx, cxy, cxs = yy * ss - ys * ys, xs * ys - xy * ss, xy * ys - xs * yy
        cyy, cys, css = xx * ss - xs * xs, xy * xs - xx * ys, xx * yy - xy * xy
        determinant = xx * cxx + xy * cxy + xs * cxs
        if abs(determinant) < 1e-20:
            break
        step_x = -(cxx * dx + cxy * dy + cxs * ds) / determinant
        step_y = -(cxy * dx + cyy * dy + cys * ds) / determinant
        step_s = -(cxs * dx + cys * dy + css * ds) / determinant
        longest = max(abs(step_x), abs(step_y), abs(step_s))
        if longest < 0.6:
            if (xx + yy) ** 2 * MAX_EDGE_RATIO >= (MAX_EDGE_RATIO + 1) ** 2 * css:
                break
            contrast = abs(twice + dx * step_x + dy * step_y + ds * step_s) / 2
            return x + step_x, y + step_y, s + step_s, contrast
        if longest > BORDER_PX:
            break
        x, y, s = x + round(step_x), y + round(step_y), s + round(step_s)
        if not (1 <= s <= LAYERS and 1 <= y < d.shape[1] - 1 and 1 <= x < d.shape[2] - 1):
            break
    return 0.0, 0.0, 0.0, 0.0
