"""How finely a scanner samples an upright wall: appendix A of Viehauser's thesis.

A spot is given from the foot of the scanner's perpendicular on the wall: `along_m` and `above_m`.
"""

import numpy as np
from numpy.typing import ArrayLike

from edge.scans.sphere import Doubles

COARSEST_MM = 8.0
"""Samples farther apart than this are too coarse to trust. `benchmarks/scans.py resolution` measures it."""


def points_per_cm2(
    distance_m: ArrayLike, along_m: ArrayLike, above_m: ArrayLike, step_rad: ArrayLike
) -> Doubles:
    """The inverse of A.12, whose integrand is as good as constant over one step (A.9)."""
    across_mm, upright_mm = spacings_mm(distance_m, along_m, above_m, step_rad)
    return 100 / (across_mm * upright_mm)


def spacings_mm(
    distance_m: ArrayLike, along_m: ArrayLike, above_m: ArrayLike, step_rad: ArrayLike
) -> tuple[Doubles, Doubles]:
    """Between columns of samples and within one: the diagonal of A.9's Jacobian, times the step."""
    flat_m2 = np.square(distance_m) + np.square(along_m)
    step_mm_per_m = np.multiply(step_rad, 1000)
    return step_mm_per_m * flat_m2 / distance_m, step_mm_per_m * (flat_m2 + np.square(above_m)) / np.sqrt(
        flat_m2
    )


def spacing_mm(distance_m: ArrayLike, along_m: ArrayLike, above_m: ArrayLike, step_rad: ArrayLike) -> Doubles:
    """In the worse direction: at a grazing angle, close rows do not make up for far columns."""
    return np.maximum(*spacings_mm(distance_m, along_m, above_m, step_rad))
