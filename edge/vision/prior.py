"""How usual each class is at a height."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Points
from edge.model.manifest import HeightPrior
from protocol.wall import Wall


def height_weights(
    prior: HeightPrior, classes: Sequence[str], wall: Wall, points_mm: Points
) -> NDArray[np.float64]:
    """Points × classes, from `prior.lowest` to 1. All 1 on a wall whose floor is unknown."""
    weights = np.ones((len(points_mm), len(classes)))
    heights_mm = wall.heights_mm(points_mm[:, 1] / wall.mm_per_px)
    if heights_mm is None or wall.bottom_mm is None:
        return weights
    # A wall's texture ends at the ceiling unless it says otherwise.
    ceiling_mm = wall.ceiling_mm or wall.bottom_mm + wall.height_px * wall.mm_per_px
    for column, label in enumerate(classes):
        if bands := prior.bands.get(label):
            centres_mm = [ceiling_mm - b.centre_mm if b.from_ceiling else b.centre_mm for b in bands]
            sigmas = (heights_mm[:, None] - centres_mm) / [band.sigma_mm for band in bands]
            weights[:, column] = prior.lowest + (1 - prior.lowest) * np.exp(-(sigmas**2) / 2).max(axis=1)
    return weights
