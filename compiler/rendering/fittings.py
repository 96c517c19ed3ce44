"""Faces that share a plate with sockets and switches, and are neither."""

from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, moulding, screws
from compiler.rendering.materials import black, hollow, metal, neutral
from compiler.rendering.relief import Relief, disc


def data_outlet(pen: Relief, face: Face, dice: Dice) -> None:
    moulding(pen, face, face.outline, dice.between(0, 2))
    y_mm, jack = dice.between(-3, 9), (dice.between(11, 15), dice.between(10, 16), 1)
    for x_mm in dice.pick((0,), (-11, 11)) if face.outline[0] > 40 else (0,):
        pen.at(x_mm, y_mm).put(jack, face.level_mm - 4, hollow(dice))
    if dice.chance(0.5):
        pen.at(0, -14).put((face.outline[0] * 0.65, 7, 1), face.level_mm + 1, face.material.times(0.7))


def aerial_outlet(pen: Relief, face: Face, dice: Dice) -> None:
    moulding(pen, face, face.outline, dice.between(0, 2))
    for x_mm, y_mm in dice.pick(((0, 0),), ((0, 0),), ((-14, 0), (14, 0)), ((-14, -7), (14, -7), (0, 12))):
        pen.at(x_mm, y_mm).put(disc(14), face.level_mm - 3, face.seam)
        pen.at(x_mm, y_mm).put(disc(9.5), face.level_mm + 3, metal(dice).times(0.6))
        pen.at(x_mm, y_mm).put(disc(5), face.level_mm, hollow(dice))


def thermostat(pen: Relief, face: Face, dice: Dice) -> None:
    width_mm, height_mm, radius_mm = face.outline
    top_mm = face.level_mm + dice.between(5, 14)
    pen.put((width_mm + 8, height_mm + 8, radius_mm), top_mm, face.material, bevel_mm=2.5)
    glass = black(dice) if dice.chance(0.5) else neutral(dice.between(0.15, 0.4), -0.05, 0.4)
    display = width_mm * dice.between(0.55, 0.9), height_mm * dice.between(0.3, 0.65), 1.5
    pen.at(0, -height_mm * 0.13).put(display, top_mm - 1, glass)
    for x_mm in dice.pick((), (-9, 9), (-15, 0, 15)):
        moulding(pen.at(x_mm, height_mm * 0.36), face._replace(level_mm=top_mm), (9, 5, 2), 1)


def blank(pen: Relief, face: Face, dice: Dice) -> None:
    """Bare but for its screws."""
    reach_mm = face.outline[0] * dice.between(0.4, 0.55)
    screws(pen.at(0, 0, dice.pick(0, 0, 90, 45)), face, dice, (-reach_mm, 0), (reach_mm, 0))
