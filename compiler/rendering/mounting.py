"""Puts a lit fixture on a wall."""

import math

import cv2
import numpy as np

from compiler.datasets.labelled import Mark
from compiler.rendering.lighting import Lighting, light
from compiler.rendering.plates import Fixture
from edge.arrays import Floats


def mount(
    surface: Floats,
    fixture: Fixture,
    centre_px: tuple[float, float],
    to_px: Floats,
    lighting: Lighting,
    glow: Floats,
) -> list[Mark]:
    """Draw on `surface`. `to_px` is the 2 × 2 map from millimetres; `glow` is the light's BGR."""
    sprite = light(fixture.relief, lighting)
    scale = math.sqrt(abs(np.linalg.det(to_px)))
    if scale < 0.8:
        sprite = np.asarray(cv2.addWeighted(cv2.blur(sprite, (3, 3)), 0.5, sprite, 0.5, 0))
    half_mm = np.array(sprite.shape[1::-1]) / 2
    reach_px = np.abs(to_px) @ half_mm
    left, top = np.maximum(centre_px - reach_px, 0).astype(int)
    right, bottom = np.minimum(centre_px + reach_px, surface.shape[1::-1]).astype(int)
    if left >= right or top >= bottom:
        return []
    shift = np.subtract(centre_px, (left + 0.5, top + 0.5)) - to_px @ (half_mm - 0.5)
    size = int(right - left), int(bottom - top)
    placed = cv2.warpAffine(sprite, np.column_stack([to_px, shift]), size, borderValue=(0, 0, 0, 1))
    behind = surface[top:bottom, left:right]
    behind *= placed[..., 3:]
    behind += placed[..., :3] * glow

    marks = []
    for gang in fixture.gangs:
        row, column = int(half_mm[1] + gang.y_mm), int(half_mm[0] + gang.x_mm)
        level_mm = np.median(fixture.relief.height_mm[row - 24 : row + 25 : 8, column - 24 : column + 25 : 8])
        seen_mm = gang.x_mm + lighting.parallax_x * level_mm, gang.y_mm + lighting.parallax_y * level_mm
        x_px, y_px = (to_px @ seen_mm + centre_px).tolist()
        marks.append(Mark(gang.label, x_px, y_px, gang.width_mm * scale, gang.height_mm * scale))
    return marks
