"""Sources of colour: each says what a point looked like from the station."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.scans.sphere import Cloud, Doubles, angles, turned
from protocol.wall import Pixels

MAX_SIDE_PX = 32_766
"""Of `cv2.remap`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Camera(ABC):
    pixels: Pixels
    step_rad: float
    """The angle between neighbouring samples."""
    rotation: Doubles | None = None
    """From the station's axes to the camera's, if they differ."""
    position_m: Doubles = field(default_factory=lambda: np.zeros(3))

    def colours(self, points_m: Cloud) -> tuple[Pixels, Mask]:
        """BGR for rows × columns of points, and which of them are in the picture."""
        if self.position_m.any():
            points_m = points_m - self.position_m.astype(np.float32)[:, None, None]
        sampled, inside = self._sample(points_m if self.rotation is None else turned(self.rotation, points_m))
        if sampled.shape[2] == 3:
            return sampled, inside
        return np.asarray(cv2.cvtColor(sampled, cv2.COLOR_BGRA2BGR)), inside & (sampled[..., 3] == 255)

    @abstractmethod
    def _sample(self, points_m: Cloud) -> tuple[Pixels, Mask]: ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Panorama(Camera):
    """Equirectangular, as seen from inside: azimuth falls to the right. Angles are of the picture's edges."""

    left_rad: float
    top_rad: float
    width_rad: float
    height_rad: float
    transposed: bool = False

    def _sample(self, points_m: Cloud) -> tuple[Pixels, Mask]:
        height, width = self.pixels.shape[1::-1] if self.transposed else self.pixels.shape[:2]
        azimuth, elevation = angles(points_m)
        turns = (self.left_rad - azimuth) / math.tau
        x = (turns - np.floor(turns)) * (math.tau / self.width_rad * width) - 0.5
        y = (self.top_rad - elevation) * (height / self.height_rad) - 0.5
        inside = (x <= width) & (y >= -1) & (y <= height)
        y = y.clip(0, height - 1)
        return _remap(self.pixels, *((y, x) if self.transposed else (x, y)), cv2.BORDER_WRAP), inside


@dataclass(frozen=True, eq=False, kw_only=True)
class Pinhole(Camera):
    """As E57 has it: looking along -z, with x to the right and y up."""

    focal_px: tuple[float, float]
    centre_px: tuple[float, float]

    def _sample(self, points_m: Cloud) -> tuple[Pixels, Mask]:
        height, width = self.pixels.shape[:2]
        ahead = np.maximum(-points_m[2], 1e-6)
        x = (points_m[0] / ahead * self.focal_px[0] + (self.centre_px[0] - 0.5)).clip(-2, width + 1)
        y = (points_m[1] / ahead * -self.focal_px[1] + (self.centre_px[1] - 0.5)).clip(-2, height + 1)
        inside = (points_m[2] < 0) & (x >= -1) & (x <= width) & (y >= -1) & (y <= height)
        return _remap(self.pixels, x, y, cv2.BORDER_REPLICATE), inside


def _remap(pixels: Pixels, x: Floats, y: Floats, border: int) -> Pixels:
    return np.asarray(cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=border))
