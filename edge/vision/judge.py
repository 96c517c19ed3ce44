"""The last part of a cascade, which says what the screen's survivors are."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Points
from edge.vision.view import View
from protocol.wall import Pixels


class Area(NamedTuple):
    """A rectangle in millimetres from the wall's top left corner."""

    left_mm: float
    top_mm: float
    right_mm: float
    bottom_mm: float


class Seeds(NamedTuple):
    """Where the screen suspects a device, to within about 16 mm."""

    points_mm: Points
    picture: Pixels
    """The grey picture that the screen looked at, for a judge that can use it again."""
    corner_mm: tuple[float, float]


class Verdicts(NamedTuple):
    points_mm: Points
    scores: NDArray[np.float64]
    """Points × the model's classes, from 0 to 1, with the height prior applied."""


class Judge(Protocol):
    """Built as `Judge(model, forests)`, and called from several threads at once."""

    @property
    def reach_mm(self) -> float:
        """How far beyond an area's edge it reads pixels."""

    @property
    def drift_mm(self) -> float:
        """How far beyond an area's edge it may place a verdict."""

    def __call__(self, view: View, area: Area, seeds: Seeds | None) -> Verdicts:
        """Judge the seeds or, for a model without a screen, the whole area."""
