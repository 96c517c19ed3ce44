"""Suppression by distance. Window overlap would merge the gangs of one frame."""

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Mask, Points, kernel


@kernel
def local_maxima(points_mm: Points, scores: NDArray[np.float64], radius_mm: float) -> Mask:
    """Which points have no stronger one within `radius_mm`. Ties go to the upper, then the left one.

    Unlike greedy suppression this cannot chain, so a verdict needs nothing beyond the radius.
    """
    order = np.argsort(points_mm[:, 0], kind="mergesort")
    stands = np.ones(len(order), np.bool_)
    for rank, left in enumerate(order):
        for right in order[rank + 1 :]:
            dx, dy = points_mm[right, 0] - points_mm[left, 0], points_mm[right, 1] - points_mm[left, 1]
            if dx >= radius_mm:
                break
            if dx * dx + dy * dy < radius_mm * radius_mm:
                left_wins = scores[left] > scores[right] or (scores[left] == scores[right] and dy >= 0)
                stands[right if left_wins else left] = False
    return stands
