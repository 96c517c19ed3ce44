"""Directions from a station, as angles."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from edge.arrays import Floats, kernel

Doubles: TypeAlias = NDArray[np.float64]
Cloud: TypeAlias = NDArray[np.float32]
"""(x, y, z) × any shape, in metres from the scanner. Each coordinate is contiguous, for the sake of SIMD."""

UP = np.array([0.0, 0.0, 1.0])


def angles(points_m: Cloud) -> tuple[Floats, Floats]:
    """Azimuth, anticlockwise from x in ±π, and elevation. Good to 1.2e-5, a fortieth of a scan's step."""
    flat = np.ascontiguousarray(points_m, np.float32).reshape(3, -1)
    azimuth, elevation = np.empty((2, *points_m.shape[1:]), np.float32)
    _angles(flat[0], flat[1], flat[2], azimuth.reshape(-1), elevation.reshape(-1))
    return azimuth, elevation


def turned(rotation: Doubles, points_m: Cloud) -> Cloud:
    return (rotation.astype(np.float32) @ points_m.reshape(3, -1)).reshape(points_m.shape)


def unit(vector: Doubles) -> Doubles:
    return vector / np.linalg.norm(vector)


@kernel
def _arctan2(y: np.float32, x: np.float32) -> np.float32:
    """Abramowitz and Stegun 4.4.47. Unlike the C library's, it vectorises."""
    single = np.float32
    ratio = min(abs(x), abs(y)) / max(abs(x), abs(y), single(1e-20))
    square = ratio * ratio
    tail = single(0.1801410) + square * (single(-0.0851330) + square * single(0.0208351))
    angle = ratio * (single(0.9998660) + square * (single(-0.3302995) + square * tail))
    angle = single(math.pi / 2) - angle if abs(y) > abs(x) else angle
    angle = single(math.pi) - angle if x < 0 else angle
    return -angle if y < 0 else angle


@kernel
def _angles(x: Floats, y: Floats, z: Floats, azimuth: Floats, elevation: Floats) -> None:
    for n in range(len(x)):
        azimuth[n] = _arctan2(y[n], x[n])
    for n in range(len(x)):
        elevation[n] = _arctan2(z[n], np.sqrt(x[n] * x[n] + y[n] * y[n]))
