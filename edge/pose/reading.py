"""What a method makes of one picture, with one model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeAlias

import numpy as np

from edge.pose.arrays import Places, Reals

MAX_UNCERTAINTY_DEG = 2.0
CURVE_POINTS = 31

Curve: TypeAlias = tuple[Reals, Reals]
"""Angles across one window, and the likelihood at each, on a scale of the method's own."""


class Refusal(StrEnum):
    FEATURELESS = "featureless: the picture has too few features"
    ABSENT = "absent: no known object was found"
    AMBIGUOUS = "ambiguous: the object looks like this from another side too"
    UNCERTAIN = "uncertain: what can be seen of the object does not fix its angle"
    UNTRAINED = "untrained: the object is seen from outside the trained angles"
    SEVERAL = "ambiguous: more than one known object fits"


def _nowhere() -> Places:
    return np.empty(0, complex)


@dataclass(frozen=True)
class Reading:
    """Places are in the picture's enlarged pixels. Without arguments, nothing was found."""

    refusal: Refusal | None = Refusal.ABSENT
    azimuth_deg: float = 0.0
    uncertainty_deg: float = np.inf
    matches: Places = field(default_factory=_nowhere)
    outline: Places = field(default_factory=_nowhere)
    """Where all the tracks of that side of the object would be, seen or not."""
    curves: Callable[[], list[Curve]] = list
    evidence: float = 0.0
    """That the object is there. A good match adds about 1."""
