"""What the faces of sockets, switches and other fittings have in common."""

from collections.abc import Callable
from typing import NamedTuple

from compiler.rendering.dice import Dice
from compiler.rendering.materials import Material, metal
from compiler.rendering.relief import Outline, Relief, disc


class Face(NamedTuple):
    """The part of a plate that one insert fills."""

    outline: Outline
    level_mm: float
    material: Material
    seam: Material
    """The dark line between two mouldings."""


Insert = Callable[[Relief, Face, Dice], None]


def moulding(
    pen: Relief, face: Face, outline: Outline, rise_mm: float, *, slope: float = 0, bow_mm: float = 0
) -> None:
    """A separate piece set into the face, with the seam round it."""
    width_mm, height_mm, radius_mm = outline
    pen.put((width_mm + 1.6, height_mm + 1.6, radius_mm + 0.8), face.level_mm - 0.7, face.seam)
    pen.put(outline, face.level_mm + rise_mm, face.material, bevel_mm=1.3, slope=slope, bow_mm=bow_mm)


def screws(pen: Relief, face: Face, dice: Dice, *places_mm: tuple[float, float]) -> None:
    material = metal(dice).times(0.6) if dice.chance(0.6) else face.material.times(0.8)
    head = disc(dice.between(4.5, 7))
    for x_mm, y_mm in places_mm:
        pen.at(x_mm, y_mm).put(head, face.level_mm - 1, material)
