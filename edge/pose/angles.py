"""Arithmetic on a circle, in degrees."""

from typing import TypeVar

import numpy as np

from edge.pose.arrays import Reals

Degrees = TypeVar("Degrees", float, Reals)

MAX_GAP_DEG = 33.0
"""The widest turn over which a feature is followed: the thesis's mean length of a track."""


def shortest_turn(turn_deg: Degrees) -> Degrees:
    """The same turn, from −180 to 180."""
    return (turn_deg + 180) % 360 - 180


def steps_deg(azimuths_deg: Reals) -> Reals:
    """From each of these ascending angles to the next, and from the last round to the first."""
    return np.diff(azimuths_deg, append=azimuths_deg[0] + 360)
