"""The thesis's sliding window (3.1), over a whole area or only round a screen's seeds."""

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Indices, Points, kernel
from edge.model.file import Model
from edge.model.forest import Forests
from edge.vision.judge import Area, Seeds, Verdicts
from edge.vision.peaks import local_maxima
from edge.vision.prior import height_weights
from edge.vision.thesis.features import FOREST, FeaturePool
from edge.vision.thesis.picture import MM_PER_PX, PATCH_PX, STRIDE_PX, Picture
from edge.vision.view import View

STRIDE_MM = STRIDE_PX * MM_PER_PX
NEIGHBOUR_MM = 1.5 * STRIDE_MM
"""Takes in the eight windows round one."""
MAX_CLIMBS = 4
MAX_GROUP_STRIDES = 16
"""Keeps a group's integral images in the processor's cache."""

_NEIGHBOURS = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])


class ThesisJudge:
    """Windows are centred on spots: (x, y) in strides from the wall's corner, screened or not."""

    drift_mm = float(MAX_CLIMBS * STRIDE_MM)
    reach_mm = drift_mm + PATCH_PX * MM_PER_PX / 2 + STRIDE_MM

    def __init__(self, model: Model, forests: Forests) -> None:
        self._manifest = model.manifest
        self._features = FeaturePool.of(model)
        self._forest = forests[FOREST]
        # The original tool's rule for looking closer: half of what a guess among all classes would get.
        self._promising = 1 / (2 * (len(model.manifest.classes) + 1))

    def __call__(self, view: View, area: Area, seeds: Seeds | None) -> Verdicts:
        # Only peaks go on, or the slope of one gang could suppress the peak of the next.
        points_mm, scores = self.responses(view, area, seeds)
        peaks = local_maxima(points_mm, scores.max(axis=1), NEIGHBOUR_MM)
        return Verdicts(points_mm[peaks], scores[peaks])

    def responses(self, view: View, area: Area, seeds: Seeds | None) -> Verdicts:
        """Every window that is looked at."""
        if seeds is None:
            left, top, right, bottom = (round(mm / STRIDE_MM) for mm in area)
            spots = np.mgrid[left:right, top:bottom].T.reshape(-1, 2)
            votes = self._votes(view, spots)
        else:
            spots, votes = self._climb(view, (seeds.points_mm / STRIDE_MM).round().astype(np.intp))
        points_mm = _points_mm(spots)
        weights = height_weights(self._manifest.prior, self._manifest.classes, view.wall, points_mm)
        return Verdicts(points_mm, votes * weights)

    def _climb(self, view: View, spots: Indices) -> tuple[Indices, NDArray[np.float64]]:
        """Look at each spot, then round each promising peak until it stays put."""
        votes = self._votes(view, spots)
        for _ in range(MAX_CLIMBS):
            best = votes.max(axis=1)
            peaks = local_maxima(_points_mm(spots), best, NEIGHBOUR_MM) & (best >= self._promising)
            if not len(fresh := _unseen_neighbours(spots[peaks], spots)):
                break
            spots, votes = np.vstack([spots, fresh]), np.vstack([votes, self._votes(view, fresh)])
        return spots, votes

    def _votes(self, view: View, spots: Indices) -> NDArray[np.float64]:
        """Spots × classes: the share of the trees that vote for each."""
        votes = np.empty((len(spots), len(self._manifest.classes)))
        groups, boxes = _group(spots)
        for group, (left, top, right, bottom) in enumerate(boxes.tolist()):
            members = groups == group
            corner_mm = (
                (left * STRIDE_PX - PATCH_PX / 2) * MM_PER_PX,
                (top * STRIDE_PX - PATCH_PX / 2) * MM_PER_PX,
            )
            size_px = (right - left) * STRIDE_PX + PATCH_PX, (bottom - top) * STRIDE_PX + PATCH_PX
            picture = Picture(view.sample(corner_mm, size_px, MM_PER_PX))
            votes[members] = self._forest(self._features(picture, (spots[members] - (left, top)) * STRIDE_PX))
        return votes


def _points_mm(spots: Indices) -> Points:
    return (spots * STRIDE_MM).astype(np.float64)


def _unseen_neighbours(centres: Indices, seen: Indices) -> Indices:
    reached = (centres[:, None] + _NEIGHBOURS).reshape(-1, 2)
    fresh = {*map(tuple, reached.tolist())} - {*map(tuple, seen.tolist())}
    return np.array(sorted(fresh), np.intp).reshape(-1, 2)


@kernel
def _group(spots: Indices) -> tuple[Indices, Indices]:
    """Each spot's group, and each group's (left, top, right, bottom) spots. A group shares one picture."""

    def pixels(columns: int, rows: int) -> int:
        return (columns * STRIDE_PX + PATCH_PX) * (rows * STRIDE_PX + PATCH_PX)

    groups, boxes, count = np.empty(len(spots), np.intp), np.empty((len(spots), 4), np.intp), 0
    for spot in range(len(spots)):
        x, y = spots[spot]
        chosen, least_growth, grown = count, pixels(0, 0), (x, y, x, y)
        for group in range(count):
            left, top, right, bottom = boxes[group]
            joined = min(left, x), min(top, y), max(right, x), max(bottom, y)
            columns, rows = joined[2] - joined[0], joined[3] - joined[1]
            growth = pixels(columns, rows) - pixels(right - left, bottom - top)
            if growth < least_growth and max(columns, rows) <= MAX_GROUP_STRIDES:
                chosen, least_growth, grown = group, growth, joined
        groups[spot], boxes[chosen], count = chosen, grown, max(count, chosen + 1)
    return groups, boxes[:count]
