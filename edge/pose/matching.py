"""Lowe's ratio test."""

import numpy as np

from edge.arrays import Floats, Indices

MAX_RATIO = 0.85
MIN_LIKENESS = 0.8
"""Below this, two descriptors are no match even where their places agree."""


def distinct_matches(likeness: Floats, max_ratio: float = MAX_RATIO) -> tuple[Indices, Indices]:
    """Rows, and their nearest columns where those are clearly nearer than the next. The clearest come first.

    `likeness` holds the dot products of descriptors of length 1.
    """
    rows = np.arange(len(likeness))
    if likeness.shape[1] < 2:
        return rows[:0], rows[:0]
    nearest = likeness.argmax(axis=1)
    best = likeness[rows, nearest]
    likeness[rows, nearest] = -1
    second = likeness[rows, likeness.argmax(axis=1)]
    likeness[rows, nearest] = best
    squared_ratios = (1.001 - best) / (1.001 - second)
    rows = np.flatnonzero(squared_ratios < max_ratio**2)
    rows = rows[np.argsort(squared_ratios[rows], kind="stable")]
    return rows, nearest[rows]
