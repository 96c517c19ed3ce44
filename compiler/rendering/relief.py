"""A height map at 1 mm per pixel, built from rounded boxes."""

import copy
import math
from typing import Self

import numpy as np

from compiler.rendering.materials import Material
from edge.arrays import Floats, kernel

Outline = tuple[float, float, float]
"""Width, height and corner radius, in millimetres."""


def disc(diameter_mm: float) -> Outline:
    return diameter_mm, diameter_mm, diameter_mm / 2


def square(side_mm: float, radius_mm: float = 1) -> Outline:
    return side_mm, side_mm, radius_mm


class Relief:
    """Drawn on through a pen that has a place and a direction. It starts in the middle, upright."""

    def __init__(self, width_mm: float, height_mm: float) -> None:
        shape = 2 * math.ceil(height_mm / 2), 2 * math.ceil(width_mm / 2)
        self.height_mm: Floats = np.zeros(shape, np.float32)
        self.finish: Floats = np.zeros((*shape, 5), np.float32)
        """A `Material` times its cover, then that cover: 0 where the wall shows."""
        self.x_mm, self.y_mm, self._angle = shape[1] / 2, shape[0] / 2, 0.0

    def at(self, x_mm: float, y_mm: float, turn_deg: float = 0) -> Self:
        """A pen on the same relief, moved and turned from this one."""
        pen = copy.copy(self)
        cos, sin = math.cos(self._angle), math.sin(self._angle)
        pen.x_mm, pen.y_mm = self.x_mm + x_mm * cos - y_mm * sin, self.y_mm + x_mm * sin + y_mm * cos
        pen._angle += math.radians(turn_deg)
        return pen

    def put(
        self,
        outline: Outline,
        level_mm: float,
        material: Material,
        *,
        bevel_mm: float = 1,
        slope: float = 0,
        bow_mm: float = 0,
    ) -> None:
        """Bring the surface inside `outline` to `level_mm`, up or down.

        The face rises by `slope` towards its lower edge, and its middle stands `bow_mm` proud of its ends.
        """
        shape = self.x_mm, self.y_mm, self._angle, *outline, level_mm, bevel_mm, slope, bow_mm
        _stamp(self.height_mm, self.finish, np.array(shape), np.array((*material, 1), np.float32))

    def print(self, colours: Floats) -> None:
        """Lay a picture of linear BGR, centred on the pen, over whatever has been put there."""
        top, left = int(self.y_mm - colours.shape[0] / 2), int(self.x_mm - colours.shape[1] / 2)
        finish = self.finish[top : top + colours.shape[0], left : left + colours.shape[1]]
        finish[..., :3] = colours * finish[..., 4:]


@kernel
def _stamp(heights_mm: Floats, finish: Floats, shape: Floats, material: Floats) -> None:
    centre_x, centre_y, angle, width, height, radius, level, bevel, slope, bow = shape
    cos, sin = math.cos(angle), math.sin(angle)
    radius = min(radius, width / 2, height / 2)
    reach_x = (abs(cos) * width + abs(sin) * height) / 2 + 1
    reach_y = (abs(sin) * width + abs(cos) * height) / 2 + 1
    for y in range(max(int(centre_y - reach_y), 0), min(int(centre_y + reach_y) + 1, finish.shape[0])):
        for x in range(max(int(centre_x - reach_x), 0), min(int(centre_x + reach_x) + 1, finish.shape[1])):
            dx, dy = x + 0.5 - centre_x, y + 0.5 - centre_y
            across, down = dx * cos + dy * sin, dy * cos - dx * sin
            out_x, out_y = abs(across) - width / 2 + radius, abs(down) - height / 2 + radius
            depth = radius - math.sqrt(max(out_x, 0) ** 2 + max(out_y, 0) ** 2) - min(max(out_x, out_y), 0)
            if depth > -0.5:
                cover = min(depth + 0.5, 1)
                rise = 1 - (1 - min((depth + 0.5) / bevel, 1)) ** 2
                face = level + slope * down + bow * (1 - (2 * down / height) ** 2)
                heights_mm[y, x] += (face - heights_mm[y, x]) * rise
                for plane in range(5):
                    finish[y, x, plane] += (material[plane] - finish[y, x, plane]) * cover
