"""What another camera, or a wrong scale, would have made of a wall."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from compiler.rendering.camera import recompress
from protocol.wall import Pixels, Wall

Disturbance = Callable[[Wall, Pixels], tuple[Wall, Pixels]]
"""Leaves every device at its pixel, so the marks still hold."""


def _exposed(wall: Wall, pixels: Pixels, gain: float) -> tuple[Wall, Pixels]:
    srgb = np.arange(256) / 255
    light = np.minimum(gain * np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4), 1)
    srgb = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    levels = (255 * srgb).round().astype(np.uint8)
    return wall, _recoloured(pixels, cv2.LUT(pixels[..., :3], levels))


def _misscaled(wall: Wall, pixels: Pixels, factor: float) -> tuple[Wall, Pixels]:
    return replace(wall, mm_per_px=wall.mm_per_px * factor), pixels


def _compressed(wall: Wall, pixels: Pixels, quality: int) -> tuple[Wall, Pixels]:
    return wall, _recoloured(pixels, recompress(pixels[..., :3], quality))


def _recoloured(pixels: Pixels, colours: object) -> Pixels:
    """`colours` with the alpha of `pixels`, if it has one."""
    return np.concatenate([np.asarray(colours, np.uint8), pixels[..., 3:]], axis=2)


DISTURBANCES: dict[str, Disturbance] = {
    "exposure ×0.5": partial(_exposed, gain=0.5),
    "exposure ×2": partial(_exposed, gain=2),
    "scale −10%": partial(_misscaled, factor=0.9),
    "scale +10%": partial(_misscaled, factor=1.1),
    "JPEG quality 60": partial(_compressed, quality=60),
}
