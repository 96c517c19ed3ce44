"""Lights a relief and looks at it from an angle."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from compiler.rendering.dice import Dice
from compiler.rendering.relief import Relief
from edge.arrays import Floats, kernel

GAMMA = 2.2


class Lighting(NamedTuple):
    azimuth: float
    elevation: float
    direct_share: float
    shadow_softness_mm: float
    occlusion: float
    bounce_x: float
    """Diffuse light is stronger from one side, too."""
    bounce_y: float
    shininess: float
    contrast: float
    """Below 1 where a camera's tone mapping flattens the shading."""
    parallax_x: float
    """Millimetres that a point shifts on the wall for each that it stands out."""
    parallax_y: float


def random_lighting(dice: Dice) -> Lighting:
    azimuth = (
        dice.about(-math.pi / 2, 0.9) if dice.chance(0.55) else dice.pick(0, math.pi) + dice.about(0, 0.5)
    )
    return Lighting(
        azimuth=azimuth,
        elevation=dice.between(0.3, 1.2),
        direct_share=dice.spread(0.08, 0.7),
        shadow_softness_mm=dice.spread(0.6, 5),
        occlusion=dice.spread(0.25, 1.2),
        bounce_x=dice.about(0, 0.2),
        bounce_y=dice.about(-0.12, 0.2),
        shininess=dice.spread(4, 40),
        contrast=dice.between(0.55, 1.25),
        parallax_x=float(np.clip(dice.about(0, 0.45), -1.2, 1.2)),
        parallax_y=dice.between(-0.15, 0.8) if dice.chance(0.6) else dice.about(0, 0.15),
    )


def light(relief: Relief, lighting: Lighting) -> Floats:
    """Rows × columns × (B, G, R, wall), gamma-encoded: a pixel is `BGR × light + wall × what was there`."""
    heights_mm = relief.height_mm
    toward = math.cos(lighting.azimuth), math.sin(lighting.azimuth), math.tan(lighting.elevation)
    shadow = cv2.GaussianBlur(_cast_shadow(heights_mm, *toward), (0, 0), lighting.shadow_softness_mm)
    near, far = cv2.blur(heights_mm, (5, 5)), cv2.blur(cv2.blur(heights_mm, (11, 11)), (11, 11))
    sunken = np.maximum(near - heights_mm, 0) * 0.3 + np.maximum(far - heights_mm, 0) * 0.13
    planes = _shade(heights_mm, relief.finish, np.asarray(shadow), sunken, Lighting(*map(float, lighting)))
    planes = _slide(planes, lighting.parallax_x)
    planes = _slide(planes.transpose(1, 0, 2), lighting.parallax_y).transpose(1, 0, 2)
    return np.ascontiguousarray(planes[..., :4])


@kernel
def _cast_shadow(heights_mm: Floats, toward_x: float, toward_y: float, climb: float) -> Floats:
    rows, columns = heights_mm.shape
    shadow = np.zeros_like(heights_mm)
    for distance in (1.5, 3.0, 5.0, 8.0, 12.0, 17.0, 24.0):
        dx, dy = round(distance * toward_x), round(distance * toward_y)
        clear_mm = np.float32(distance * climb)
        for y in range(max(-dy, 0), rows - max(dy, 0)):
            for x in range(max(-dx, 0), columns - max(dx, 0)):
                blocked = heights_mm[y + dy, x + dx] - heights_mm[y, x] - clear_mm
                shadow[y, x] = max(shadow[y, x], min(blocked, np.float32(1)))
    return shadow


@kernel
def _shade(heights_mm: Floats, finish: Floats, shadow: Floats, sunken: Floats, lighting: Lighting) -> Floats:
    """The four planes of `light`, then the height."""
    rows, columns = heights_mm.shape
    level = math.cos(lighting.elevation)
    light_x, light_y = math.cos(lighting.azimuth) * level, math.sin(lighting.azimuth) * level
    light_z = math.sin(lighting.elevation)
    halfway = math.sqrt(2 + 2 * light_z)
    planes = np.zeros((rows, columns, 5), np.float32)
    planes[..., 3] = 1
    for y in range(1, rows - 1):
        for x in range(1, columns - 1):
            cover = finish[y, x, 4]
            if cover == 0 and shadow[y, x] + sunken[y, x] < 1e-3:
                continue
            slope_x = (heights_mm[y, x - 1] - heights_mm[y, x + 1]) / 2
            slope_y = (heights_mm[y - 1, x] - heights_mm[y + 1, x]) / 2
            normal_z = 1 / math.sqrt(1 + slope_x**2 + slope_y**2)
            facing = (slope_x * light_x + slope_y * light_y + light_z) * normal_z
            lit = 1 - shadow[y, x]
            bounce = (slope_x * lighting.bounce_x + slope_y * lighting.bounce_y) * normal_z
            diffuse = max(0.8 + 0.2 * normal_z + bounce, 0.1) / (1 + lighting.occlusion * sunken[y, x])
            direct = max(facing, 0) / light_z * lit
            shade = (diffuse + (direct - diffuse) * lighting.direct_share) ** (lighting.contrast / GAMMA)
            planes[y, x, 3], planes[y, x, 4] = shade * (1 - cover), heights_mm[y, x]
            if cover > 0:
                off_mirror = 1 - (facing + normal_z) / halfway
                highlight = finish[y, x, 3] * 0.3 * lit / (1 + off_mirror * lighting.shininess) ** 4
                for plane in range(3):
                    # A square root stands in for the gamma curve, at a fraction of its cost.
                    planes[y, x, plane] = math.sqrt((finish[y, x, plane] + highlight) * cover) * shade
    return planes


@kernel
def _slide(planes: Floats, parallax: float) -> Floats:
    """Shift each pixel along its row by its height (the last plane), hiding what falls behind."""
    slid = planes.copy()
    source, target = (planes, slid) if parallax >= 0 else (planes[:, ::-1], slid[:, ::-1])
    columns = planes.shape[1]
    for y in range(planes.shape[0]):
        filled, previous = 0, 0.0
        for x in range(1, columns):
            lands = x + abs(parallax) * source[y, x, -1]
            while filled < min(lands, columns):
                share = min(max((filled - previous) / max(lands - previous, 1e-3), 0), 1)
                for plane in range(planes.shape[2]):
                    before = source[y, x - 1, plane]
                    target[y, filled, plane] = before + (source[y, x, plane] - before) * share
                filled += 1
            previous = lands
    return slid
