"""Puts faces into a plate or a frame of several gangs."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from compiler.rendering import sockets
from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, Insert
from compiler.rendering.materials import Material, black, housing, metal, signal, white
from compiler.rendering.relief import Outline, Relief

SOCKET, SWITCH, FITTING = "socket", "switch", "fitting"
"""A fitting is any other plate: a data outlet, a thermostat, a blank."""

_MARGIN_MM = 36  # room for shadow and parallax
_CABLE_MM = 150


class Gang(NamedTuple):
    """In millimetres from the middle of its relief."""

    label: str
    x_mm: float
    y_mm: float
    width_mm: float
    height_mm: float


class Fixture(NamedTuple):
    relief: Relief
    gangs: list[Gang]


class Layout(NamedTuple):
    """One product line. In a frame, gangs lie `pitch_mm` apart along the plate's width."""

    plate: Outline
    pitch_mm: float
    face: Outline
    faces: Mapping[str, Mapping[Insert, float]]
    """How often each face stands for a label."""
    separate_plates: bool = False
    outlets_mm: Sequence[tuple[float, float]] = ((0, 0),)
    """Where plugs go, from the middle of a gang."""


def draw_plate(
    layout: Layout,
    labels: Sequence[str],
    dice: Dice,
    *,
    vertical: bool = False,
    trunking: bool = False,
    plug_chance: float = 0,
    box_chance: float = 0.09,
    signal_chance: float = 0.01,
    finish: Callable[[Dice], Material] = housing,
) -> Fixture:
    plugged = [label == SOCKET and dice.chance(plug_chance) for label in labels]
    width_mm, height_mm, radius_mm = layout.plate
    length_mm = width_mm + (len(labels) - 1) * layout.pitch_mm
    spans_mm = [length_mm + 600 * trunking, height_mm + 70 * trunking][:: -1 if vertical else 1]
    margin_mm = 2 * _MARGIN_MM + 30 * any(plugged)
    relief = Relief(spans_mm[0] + margin_mm, spans_mm[1] + margin_mm + _CABLE_MM * any(plugged))
    row = relief.at(0, 0, 90 * vertical)

    material = finish(dice)
    floor_mm = _trunking(row, length_mm, height_mm, material, dice) if trunking else 0
    surface_box = not trunking and dice.chance(box_chance)
    if surface_box and dice.chance(0.4):
        conduit = relief.at(0, dice.pick(-200, -200, 200))
        conduit.put((dice.between(14, 24), 400, 0), 16, material.times(dice.between(0.6, 1)), bevel_mm=7)
    level_mm = floor_mm + (dice.between(18, 44) if surface_box else dice.between(1 if trunking else 4, 11))
    bevel_mm = dice.between(1, 3.5) if dice.chance(0.55) or width_mm < 70 else dice.between(4, 15)
    if finish is housing and dice.chance(0.3 if surface_box else 0.09):
        inner = dice.pick(white, white, black, metal)(dice)
    else:
        inner = material.times(dice.between(0.92, 1.1))
    face = Face(
        layout.face, level_mm, inner, inner.times(dice.between(0.15, 1) if dice.chance(0.8) else 1.15)
    )
    places_mm = [(place - (len(labels) - 1) / 2) * layout.pitch_mm for place in range(len(labels))]
    if layout.separate_plates:
        for along_mm in places_mm:
            row.at(along_mm, 0).put(layout.plate, level_mm, material, bevel_mm=bevel_mm)
    else:
        bow_mm = dice.between(1, min(level_mm, 6)) if dice.chance(0.25) else 0
        row.put(
            (length_mm, height_mm, radius_mm), level_mm - bow_mm, material, bevel_mm=bevel_mm, bow_mm=bow_mm
        )

    # A square face stays upright in a vertical frame; any other turns with its plate.
    turn_deg = -90 * (vertical and layout.face[0] == layout.face[1])
    stepped = layout.face[0] + 12 < min(layout.pitch_mm, height_mm) and dice.chance(0.2)
    inserts = {label: dice.weighted(faces) for label, faces in layout.faces.items()}
    colour = signal(dice) if dice.chance(signal_chance) else None
    for label, along_mm in zip(labels, places_mm, strict=True):
        pen = row.at(along_mm, 0, turn_deg)
        if stepped:
            pen.put((layout.face[0] + 10, layout.face[1] + 10, layout.face[2] + 2), level_mm + 1.5, material)
        if colour and dice.chance(0.6):
            pen.put(layout.face, level_mm + 0.5, colour)
            inserts[label](pen, face._replace(material=colour, seam=colour.times(0.4)), dice)
        else:
            inserts[label](pen, face, dice)
    size_mm = (min(width_mm, layout.pitch_mm) if len(labels) > 1 else width_mm), height_mm
    gangs = []
    for label, along_mm, has_plug in zip(labels, places_mm, plugged, strict=True):
        if has_plug:
            for x_mm, y_mm in sorted({dice.pick(*layout.outlets_mm) for _ in layout.outlets_mm}):
                sockets.plug(row.at(along_mm + x_mm, y_mm, -90 * vertical), level_mm, dice)
        gangs.append(
            Gang(label, 0, along_mm, *size_mm[::-1]) if vertical else Gang(label, along_mm, 0, *size_mm)
        )
    if dice.chance(0.25 if any(plugged) else 0.03):  # a stray cable across it
        start = relief.at(dice.about(0, 45), dice.about(-50, 30))
        sockets.cable(start, level_mm + 18, dice.pick(black, white)(dice), dice)
    return Fixture(relief, gangs)


def _trunking(row: Relief, length_mm: float, module_mm: float, material: Material, dice: Dice) -> float:
    """A cable duct with its lid, along the row. Returns the level of its face."""
    level_mm, width_mm = dice.between(6, 22), module_mm + dice.between(4, 65)
    material = material.times(dice.between(0.8, 1.05))
    row.put((length_mm + 600, width_mm, 0), level_mm, material, bevel_mm=dice.between(1, 5))
    seam = material.times(dice.between(0.4, 0.9))
    for side in (-1, 1):
        row.at(0, side * module_mm / 2).put((length_mm + 600, 1.2, 0), level_mm - 1, seam)
        row.at(side * (length_mm / 2 + dice.between(20, 250)), 0).put((1.2, module_mm, 0), level_mm - 1, seam)
    return level_mm
