"""Small things on walls and doors that a detector mistakes for devices."""

import cv2
import numpy as np

from compiler.rendering import decor, hardware
from compiler.rendering.dice import Dice
from compiler.rendering.materials import anything, painted
from compiler.rendering.plates import Fixture, Gang
from compiler.rendering.relief import Relief
from edge.arrays import Floats

LOOKALIKE = "lookalike"

_KINDS = {
    hardware.handle: 5.5,
    hardware.knob: 2,
    hardware.lock: 1.5,
    hardware.vent: 1.5,
    decor.picture: 2,
    decor.sign: 2,
    hardware.pull: 1,
    hardware.hinge: 1,
    hardware.cover: 1.5,
    hardware.holes: 1.5,
    hardware.loose_cable: 1,
    decor.panes: 1.5,
    hardware.flush_plate: 0.7,
    hardware.spotlight: 1,
    hardware.controls: 2.5,
    hardware.mixer: 1,
    decor.lettering: 2,
    hardware.dials: 2,
    decor.frames: 1,
    hardware.drain: 0.6,
    decor.border: 1.2,
}


def random_lookalike(dice: Dice) -> Fixture:
    relief = Relief(280, 280)
    dice.weighted(_KINDS)(relief, dice)
    return Fixture(relief, [Gang(LOOKALIKE, 0, 0, 60, 60)])


def cut_out(picture: Floats, dice: Dice) -> Fixture:
    """Pieces of a photograph, the size of a plate: a postcard, a magnet, or a border of patterned tiles."""
    count, side_mm = dice.weighted({1: 6, 3: 1, 8: 3}), dice.between(45, 110)
    outline = side_mm, side_mm * dice.pick(1, 1, dice.spread(0.6, 1.5)), dice.pick(0, 0, 5, side_mm)
    pitch_mm = side_mm + dice.between(0, 10)
    relief = Relief(count * pitch_mm + 70, outline[1] + 70)
    gangs = [Gang(LOOKALIKE, (place - (count - 1) / 2) * pitch_mm, 0, 60, 60) for place in range(count)]
    level_mm, rim_mm, rim = dice.spread(0.5, 14), dice.pick(0, dice.between(6, 24)), anything(dice)
    for gang in gangs:
        pen = relief.at(gang.x_mm, 0)
        pen.put(outline, level_mm, rim, bevel_mm=2)
        side_px = dice.whole(len(picture) // 8, len(picture) // 2)
        corners = dice.rng.integers(0, len(picture) - side_px, (5, 2))
        pieces = (picture[top : top + side_px, left : left + side_px] for left, top in corners)
        size = int(outline[0] - rim_mm), int(outline[1] - rim_mm)
        # A plain piece in a pale rim would be a rocker switch in all but name.
        piece = np.asarray(cv2.resize(max(pieces, key=lambda piece: float(piece[::4, ::4].std())), size))
        tint = (1, 1, 1) if piece[..., 1].std() > 0.05 else painted(dice)[:3]
        pen.print(np.square(piece * np.array(tint), dtype=np.float32))
    return Fixture(relief, gangs)
