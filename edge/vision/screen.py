"""The first part of the cascade: small forests that dismiss nearly all of a wall at 4 mm per pixel."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, Indices, Points, kernel
from edge.model.forest import Forests
from edge.model.manifest import ScreenPlan
from edge.vision.channels import CHANNEL_COUNT, STRENGTH, integral_channels
from edge.vision.judge import Area, Seeds
from edge.vision.view import View
from protocol.errors import WallscanError

VERSION = 1
MM_PER_PX = 4
CELL_MM = 8
WINDOW_CELLS = 20
STRIDE_CELLS = 2
STRIDE_MM = STRIDE_CELLS * CELL_MM

Boxes = NDArray[np.int16]
"""Features × 2 boxes × (channel, left, top, right, bottom, sign), in cells of the window.

A feature is the sum of its two boxes' signed means.
"""


class Windows:
    """The windows whose centres lie in an area, numbered in rows."""

    def __init__(self, view: View, area: Area) -> None:
        self.columns = math.ceil((area.right_mm - area.left_mm) / STRIDE_MM)
        self.rows = math.ceil((area.bottom_mm - area.top_mm) / STRIDE_MM)
        self._first_mm = area.left_mm + STRIDE_MM / 2, area.top_mm + STRIDE_MM / 2
        margin_mm = WINDOW_CELLS * CELL_MM / 2 + MM_PER_PX
        self.corner_mm = self._first_mm[0] - margin_mm, self._first_mm[1] - margin_mm
        width, height = (
            int(((n - 1) * STRIDE_MM + 2 * margin_mm) / MM_PER_PX) for n in (self.columns, self.rows)
        )
        self.picture = view.sample(self.corner_mm, (width, height), MM_PER_PX, grey=True)
        self._integral = integral_channels(self.picture)

    def centres_mm(self, windows: Indices) -> Points:
        return _centres_mm(windows, self.columns, *self._first_mm)

    def edge_strengths(self) -> Floats:
        """For every window, how far the edges in its middle stand out from the grain of the wall."""
        return _edge_strengths(self._integral, self.rows, self.columns)

    def features(self, windows: Indices, boxes: Boxes) -> Floats:
        return _box_features(self._integral, windows, self.columns, boxes)


class Screen:
    REACH_MM = 96.0

    def __init__(self, plan: ScreenPlan, arrays: Mapping[str, NDArray[Any]], forests: Forests) -> None:
        if plan.version != VERSION:
            raise WallscanError(f"the model needs version {plan.version} of the screen: upgrade wallscan")
        self._min_edge_strength = plan.min_edge_strength
        self._stages = [(_checked(arrays[s.name]), forests[s.name], s.threshold) for s in plan.stages]

    def __call__(self, view: View, area: Area) -> Seeds:
        windows = Windows(view, area)
        alive, scores = self.survivors(windows)
        best = _best_of_four(alive, scores, windows.rows, windows.columns)
        return Seeds(windows.centres_mm(best), windows.picture, windows.corner_mm)

    def survivors(self, windows: Windows) -> tuple[Indices, Floats]:
        """The windows that pass every stage, with their last scores."""
        scores = windows.edge_strengths()
        alive = np.flatnonzero(scores >= self._min_edge_strength)
        scores = scores[alive]
        for boxes, forest, threshold in self._stages:
            if len(alive):
                scores = forest(windows.features(alive, boxes))[:, 0]
                passed = scores >= threshold
                alive, scores = alive[passed], scores[passed]
        return alive, scores


def _checked(boxes: Boxes) -> Boxes:
    """Kernels do not check bounds, and a model file may come from anyone."""
    if boxes.shape[1:] != (2, 6) or boxes[..., :5].min() < 0:
        raise WallscanError("the model's screen features are damaged")
    if boxes[..., 0].max() >= CHANNEL_COUNT or boxes[..., 1:5].max() > WINDOW_CELLS:
        raise WallscanError("the model's screen features lie outside the window")
    return boxes


@kernel
def _centres_mm(windows: Indices, columns: int, first_x_mm: float, first_y_mm: float) -> Points:
    centres_mm = np.empty((len(windows), 2))
    centres_mm[:, 0] = first_x_mm + windows % columns * STRIDE_MM
    centres_mm[:, 1] = first_y_mm + windows // columns * STRIDE_MM
    return centres_mm


@kernel
def _edge_strengths(integral: NDArray[np.uint32], rows: int, columns: int) -> Floats:
    def mean(top: int, left: int, height: int, width: int) -> np.float32:
        bottom, right = top + height, left + width
        total = integral[bottom, right, STRENGTH] - integral[bottom, left, STRENGTH]
        total += integral[top, left, STRENGTH] - integral[top, right, STRENGTH]
        return np.float32(np.int32(total)) * np.float32(1 / (height * width))

    strengths = np.empty(rows * columns, np.float32)
    for row in range(rows):
        for column in range(columns):
            y, x = row * STRIDE_CELLS, column * STRIDE_CELLS
            rims = (
                mean(y, x + 4, 2, 12),
                mean(y + 18, x + 4, 2, 12),
                mean(y + 4, x, 12, 2),
                mean(y + 4, x + 18, 12, 2),
            )
            strengths[row * columns + column] = mean(y + 4, x + 4, 12, 12) - min(rims)
    return strengths


@kernel
def _box_features(integral: NDArray[np.uint32], windows: Indices, columns: int, boxes: Boxes) -> Floats:
    line = integral.shape[1] * CHANNEL_COUNT
    corners = np.empty((len(boxes), 2, 4), np.uint64)  # unsigned indices spare Numba a test for negative ones
    weights = np.empty((len(boxes), 2), np.float32)
    for feature in range(len(boxes)):
        for box in range(2):
            channel, left, top, right, bottom, sign = boxes[feature, box]
            for corner, (y, x) in enumerate(((top, left), (top, right), (bottom, left), (bottom, right))):
                corners[feature, box, corner] = y * line + x * CHANNEL_COUNT + channel
            weights[feature, box] = sign / max((right - left) * (bottom - top), 1)
    flat = integral.ravel()
    features = np.empty((len(windows), len(boxes)), np.float32)
    for row, window in enumerate(windows):
        origin = np.uint64((window // columns * line + window % columns * CHANNEL_COUNT) * STRIDE_CELLS)
        for feature in range(len(boxes)):
            value = np.float32(0)
            for box in range(2):
                total = flat[origin + corners[feature, box, 0]] - flat[origin + corners[feature, box, 1]]
                total += flat[origin + corners[feature, box, 3]] - flat[origin + corners[feature, box, 2]]
                value += np.float32(np.int32(total)) * weights[feature, box]
            features[row, feature] = value
    return features


@kernel
def _best_of_four(windows: Indices, scores: Floats, rows: int, columns: int) -> Indices:
    """The best of each 2 × 2 windows. True peaks would be fewer, but would merge gangs 43 mm apart."""
    best = np.full(((rows + 1) // 2, (columns + 1) // 2), -1)
    for rank, window in enumerate(windows):
        square = window // columns // 2, window % columns // 2
        if best[square] < 0 or scores[rank] > scores[best[square]]:
            best[square] = rank
    ranks = best.ravel()
    return windows[ranks[ranks >= 0]]
