"""Wall finishes, as BGR from 0 to 1."""

import cv2
import numpy as np

from compiler.rendering.dice import Dice
from edge.arrays import Floats


def random_surface(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    pattern = dice.weighted({_paint: 56, _plaster: 9, _tiles: 15, _wood: 8, _stone: 7, _wallpaper: 5})
    shade = pattern(dice, side_px, mm_per_px) * (
        1 + clouds(dice, side_px, side_px, 3) * dice.spread(0.005, 0.07)
    )
    colour = paint_colour(dice)
    if pattern is _wood and dice.chance(0.7):
        colour = np.array([dice.between(0.3, 0.7), dice.between(0.65, 0.85), 1], np.float32) * colour[2]
    return np.asarray(cv2.merge([shade * level for level in colour]))


def paint_colour(dice: Dice) -> Floats:
    level = dice.between(0.5, 0.9) if dice.chance(0.85) else dice.between(0.12, 0.5)
    saturation = 0.03 if dice.chance(0.75) else 0.18
    warmth, green = dice.about(saturation, saturation * 1.5), dice.about(0, saturation / 2)
    return np.clip(np.array([1 - warmth, 1 + green, 1 + warmth / 2], np.float32) * level, 0.03, 0.97)


def clouds(dice: Dice, width_px: int, height_px: int, across: float, down: float | None = None) -> Floats:
    """Smooth noise with about `across` × `down` blobs."""
    coarse = dice.noise(max(int(down or across), 2), max(int(across), 2))
    return np.asarray(cv2.resize(coarse, (width_px, height_px), interpolation=cv2.INTER_CUBIC))


def add_trim(surface: Floats, dice: Dice, clear_px: float, mm_per_px: float) -> None:
    """Skirting, a door frame or a corner: bands parallel to one edge, `clear_px` or more from the middle."""
    side = np.rot90(surface, dice.pick(0, 0, 1, 1, 2, 3, 3))
    start = int(len(side) / 2 + clear_px + dice.spread(3, 200) / mm_per_px)
    colour = side[min(start, len(side) - 1)].mean(axis=0)
    for _ in range(dice.whole(1, 5)):
        if dice.chance(0.4):
            colour = paint_colour(dice) * dice.pick(1, 1, 0.5)
        side[start:] = colour * dice.between(0.8, 1.12)
        side[start : start + dice.whole(1, 3)] *= dice.between(0.55, 1.15)
        start += int(dice.spread(6, 120) / mm_per_px)


def _paint(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    return 1 + clouds(dice, side_px, side_px, side_px * mm_per_px / 25) * dice.spread(0.001, 0.008)


def _plaster(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    return 1 + clouds(dice, side_px, side_px, side_px * mm_per_px / dice.spread(3, 12)) * dice.spread(
        0.01, 0.06
    )


def _tiles(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    """Tiles, mosaic or bricks."""
    height_mm = dice.spread(25, 330)
    width_mm = height_mm * dice.pick(1, 1, 1, 2, 3, 0.66)
    along_mm = np.arange(side_px, dtype=np.float32) * mm_per_px
    rows = (along_mm[:, None] + dice.between(0, height_mm)) / height_mm
    columns = (along_mm + dice.between(0, width_mm)) / width_mm + np.floor(rows) % 2 * dice.pick(0, 0, 0.5)
    tones = 1 + dice.noise(64, 64) * dice.spread(0.004, 0.14)
    shade = tones[rows.astype(int) % 64, columns.astype(int) % 64]
    joint_mm = dice.spread(2, 9)
    shade[(rows % 1 * height_mm < joint_mm) | (columns % 1 * width_mm < joint_mm)] = dice.between(0.5, 1.25)
    return shade * dice.pick(_paint, _paint, _plaster, _stone)(dice, side_px, mm_per_px)


def _wood(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    grain = clouds(dice, side_px, side_px, side_px * mm_per_px / dice.spread(3, 20), dice.between(3, 12))
    return 1 + (grain if dice.chance(0.6) else grain.T) * dice.spread(0.015, 0.1)


def _stone(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    field = sum(clouds(dice, side_px, side_px, blobs) / blobs**0.8 for blobs in (4, 11, 30, 90))
    veins = np.exp(-np.abs(field) * dice.between(10, 60)) * dice.between(0, 0.4)
    return np.asarray((1 - veins + field * dice.between(0, 0.25)) * _plaster(dice, side_px, mm_per_px))


def _wallpaper(dice: Dice, side_px: int, mm_per_px: float) -> Floats:
    repeat_px = int(dice.between(30, 200) / mm_per_px)
    motif = np.tanh(clouds(dice, repeat_px, repeat_px, dice.between(2, 7)) * 4)
    repeats = side_px // repeat_px + 1
    pattern = np.tile(motif + motif[:, ::-1], (repeats, repeats))[:side_px, :side_px]
    return 1 + pattern * dice.spread(0.01, 0.12)
