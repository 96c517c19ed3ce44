"""Where points lie in relation to a picture's marks."""

import numpy as np

from compiler.datasets.labelled import IGNORE, LabelledWall
from compiler.rendering.lookalikes import LOOKALIKE
from edge.arrays import Mask, Points


def plate_centres_mm(picture: LabelledWall) -> Points:
    """Everything that the early stages must let through: devices, and the fittings that look like them."""
    return picture.centres_mm[[mark.label not in (IGNORE, LOOKALIKE) for mark in picture.marks]]


def off_centre(picture: LabelledWall, points_mm: Points, distance_mm: float) -> Mask:
    """Which points are at least `distance_mm` from the centre of every plate, and not on an ignored spot."""
    gaps_mm = np.linalg.norm(points_mm[:, None] - plate_centres_mm(picture), axis=2)
    ignored = np.array([mark.label == IGNORE for mark in picture.marks], bool)
    return (gaps_mm >= distance_mm).all(axis=1) & ~_inside(picture, points_mm, 0.5)[:, ignored].any(axis=1)


def clear_of_marks(picture: LabelledWall, points_mm: Points) -> Mask:
    """For photographs, whose marks are rough: which points lie well outside every one."""
    return _inside(picture, points_mm, 0.9).sum(axis=1) == 0


def _inside(picture: LabelledWall, points_mm: Points, reach: float) -> Mask:
    return (np.abs(points_mm[:, None] - picture.centres_mm) / picture.sizes_mm).max(axis=2) <= reach
