"""Degrades a picture as a scanner's camera and its software would."""

import cv2
import numpy as np

from compiler.rendering.dice import Dice
from edge.arrays import Floats
from protocol.wall import Pixels


def photograph(scene: Floats, dice: Dice, mm_per_px: float) -> Pixels:
    """`scene` is BGR from 0 to 1, or above where it is blown out. The size is kept."""
    height, width = scene.shape[:2]
    sensor_mm = max(dice.spread(1.4, 5.8), mm_per_px)
    # A wall seen at a slant is sampled more coarsely one way.
    stretch = 1 + abs(dice.about(0, 0.25))
    steps_mm = (sensor_mm * stretch, sensor_mm)[:: dice.pick(1, 1, -1)]
    softness = dice.between(0.25, 0.75) / mm_per_px
    image = cv2.GaussianBlur(scene, (0, 0), sigmaX=steps_mm[0] * softness, sigmaY=steps_mm[1] * softness)
    size = round(width * mm_per_px / steps_mm[0]), round(height * mm_per_px / steps_mm[1])
    image = cv2.resize(image, size, interpolation=cv2.INTER_LINEAR)
    image = image + dice.noise(*image.shape[:2], 1) * np.float32(dice.spread(0.001, 0.014))
    if dice.chance(0.55):
        amount = dice.between(0.2, 1.3)
        image = cv2.addWeighted(
            image, 1 + amount, cv2.GaussianBlur(image, (0, 0), dice.between(0.8, 2)), -amount, 0
        )
    exposure = dice.spread(0.75, 1.2) * (dice.between(0.4, 0.8) if dice.chance(0.08) else 1)
    warmth = dice.between(-0.15, 0.45) if dice.chance(0.2) else 0  # lamplight, badly balanced
    image = cv2.transform(image, np.diag([1 - warmth, 1 - warmth * dice.between(0.1, 0.4), 1]) * exposure)
    pixels = recompress(to_pixels(np.asarray(image)), dice.whole(55, 97))
    return np.asarray(
        cv2.resize(pixels, (width, height), interpolation=dice.pick(cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    )


def to_pixels(scene: Floats) -> Pixels:
    return np.asarray(cv2.convertScaleAbs(np.maximum(scene, 0), alpha=255))


def recompress(pixels: Pixels, quality: int) -> Pixels:
    _, data = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
