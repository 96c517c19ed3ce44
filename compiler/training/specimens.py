"""Crops round candidates, with room to spare, and the random changes that each is trained under."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from compiler.rendering.dice import Dice
from edge.arrays import Points
from edge.vision.learned import patches_at
from edge.vision.patches import CLOSE, CONTEXT, EXPERT, GLANCE, Look
from edge.vision.view import View
from protocol.wall import Pixels

_COLOUR = Look(128, 2)
_ROOMY = {GLANCE: Look(60, 4, grey=True), CONTEXT: Look(76, 8, grey=True), CLOSE: _COLOUR, EXPERT: _COLOUR}


class Specimen(NamedTuple):
    label: int
    """0 for background."""
    crops: dict[Look, Pixels]
    """By their own, roomier looks."""
    real: bool
    """From a photograph, and so sharper and more askew than a wall's texture."""

    @classmethod
    def cut(
        cls, view: View, centre_mm: Points, looks: Sequence[Look], label: int, *, real: bool
    ) -> "Specimen":
        crops = {
            roomy: patches_at(view, centre_mm[None], roomy)[0] for roomy in {_ROOMY[look] for look in looks}
        }
        return cls(label, crops, real)


def vary_all(
    specimens: Sequence[Specimen], looks: Sequence[Look], dice: Dice, max_shift_mm: float
) -> tuple[list[Pixels], Points]:
    """A stack of patches for each look, and where each specimen's centre then lies from their middles."""
    patches, centres_mm = zip(*(_vary(s, looks, dice, max_shift_mm) for s in specimens), strict=True)
    return [np.array(stack) for stack in zip(*patches, strict=True)], np.array(centres_mm)


def _vary(
    specimen: Specimen, looks: Sequence[Look], dice: Dice, max_shift_mm: float
) -> tuple[list[Pixels], Points]:
    background = specimen.label == 0
    spread = 0.1 if specimen.real else 0.04
    zoom, aspect = math.exp(dice.about(0, spread)), math.exp(dice.about(0, spread / 2))
    turn, mirror = dice.about(0, 0.015), dice.pick(-1, 1)
    to_crop = np.array([[zoom * aspect * mirror, turn], [-turn * mirror, zoom / aspect]])
    if background and dice.chance(0.3):
        to_crop = to_crop @ dice.pick(((0, 1), (1, 0)), ((1, 0), (0, -1)), ((0, -1), (1, 0)))
    reach_mm = 5 if background else max_shift_mm * dice.pick(0.6, 1)
    centre_mm = np.array([dice.between(-reach_mm, reach_mm), dice.between(-reach_mm, reach_mm)])
    blur_mm = dice.between(1, 3) if dice.chance(0.55 if specimen.real else 0.12) else 0
    curve = _tone_curve(dice)

    patches: list[Pixels] = []
    for look in looks:
        roomy = _ROOMY[look]
        crop = specimen.crops[roomy]
        linear = to_crop * (look.mm_per_px / roomy.mm_per_px)
        shift = (roomy.side_px - 1) / 2 - linear @ ((look.side_px - 1) / 2 + centre_mm / look.mm_per_px)
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (look.side_px, look.side_px)
        patch = cv2.warpAffine(
            crop, np.column_stack([linear, shift]), size, None, flags, cv2.BORDER_REPLICATE
        )
        if blur_mm > look.mm_per_px / 3:
            patch = cv2.GaussianBlur(patch, (5, 5), blur_mm / look.mm_per_px)
        patch = cv2.LUT(patch, curve)
        patches.append(
            np.asarray(cv2.transform(patch, _colour_cast(dice)) if patch.ndim == 3 else patch, np.uint8)
        )
    return patches, centre_mm


_LEVELS = np.linspace(0, 1, 256)


def _tone_curve(dice: Dice) -> Pixels:
    haze = dice.between(0, 0.35) if dice.chance(0.3) else 0
    levels = (_LEVELS ** dice.spread(0.65, 1.4) * (1 - haze) + haze * 0.7) * dice.spread(0.75, 1.2)
    return np.minimum(levels * 255 + 0.5, 255).astype(np.uint8)


def _colour_cast(dice: Dice) -> Points:
    saturation = dice.between(0.3, 1.3)
    mix = np.eye(3) * saturation + (1 - saturation) / 3
    return mix * np.array([[dice.about(0.98, 0.05)], [1], [dice.about(1, 0.04)]])
