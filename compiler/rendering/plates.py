"""Puts faces into the plates and frames of each national style."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from compiler.rendering import fittings, sockets, switches
from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, Insert
from compiler.rendering.materials import Material, black, housing, white
from compiler.rendering.relief import Outline, Relief, square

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


_FITTINGS: Mapping[Insert, float] = {
    fittings.data_outlet: 3,
    fittings.aerial_outlet: 2,
    fittings.thermostat: 3,
    fittings.blank: 1.5,
}
_ROCKERS: Mapping[Insert, float] = {switches.rocker: 94, switches.dimmer: 5, switches.toggle: 1}


def _faces(
    socket: Mapping[Insert, float], switch: Mapping[Insert, float]
) -> dict[str, Mapping[Insert, float]]:
    return {SOCKET: socket, SWITCH: switch, FITTING: _FITTINGS}


def _corner_mm(dice: Dice) -> float:
    return dice.between(6, 16) if dice.chance(0.2) else dice.between(0.5, 5)


def schuko(dice: Dice) -> Layout:
    side_mm, radius_mm = dice.between(78, 88), _corner_mm(dice)
    face = square(dice.between(50, 58) if dice.chance(0.75) else dice.between(60, 70), radius_mm * 0.6)
    faces = _faces({sockets.schuko: 98, sockets.lidded: 2}, _ROCKERS)
    separate = dice.chance(0.12)
    pitch_mm = side_mm + dice.between(0, 6) if separate else dice.weighted({71: 9, 57: 1})
    if pitch_mm < face[0] + 2:
        face = square(52, face[2])
    return Layout((side_mm + dice.pick(0, 0, 0, 4), side_mm, radius_mm), pitch_mm, face, faces, separate)


def french(dice: Dice) -> Layout:
    side_mm = dice.between(39, 54)
    face = square(side_mm, dice.weighted({1.5: 6, 6: 2, side_mm / 2: 1.5}))
    pitch_mm = dice.weighted({71: 8, 57: 1, side_mm + 2: 1})
    plate = square(dice.between(76, 86), _corner_mm(dice))
    return Layout(plate, pitch_mm, face, _faces({sockets.french: 1}, _ROCKERS))


def danish(dice: Dice) -> Layout:
    """Small modules, with a slim frame or none."""
    side_mm = dice.between(44, 52)
    plate = square(side_mm + dice.pick(2, 3, 6, 14), dice.between(1, 6))
    faces = _faces({sockets.danish: 1}, {switches.rocker: 1})
    return Layout(plate, side_mm + dice.pick(1, 2, 8, 22), square(side_mm - 2, dice.between(1, 5)), faces)


def british(dice: Dice) -> Layout:
    faces = _faces({sockets.british: 1}, {switches.small_rockers: 88, switches.dimmer: 6, switches.rocker: 6})
    return Layout(
        square(86, dice.between(1, 6)), dice.between(90, 110), square(52), faces, separate_plates=True
    )


def british_double(dice: Dice) -> Layout:
    faces = _faces({sockets.british: 1}, {switches.small_rockers: 1})
    plate = 146, 86, dice.between(1, 6)
    return Layout(plate, dice.between(150, 175), (110, 52, 1), faces, separate_plates=True)


def american(dice: Dice) -> Layout:
    extra_mm = dice.pick(0, 0, 9)
    faces = _faces({sockets.american: 1}, {switches.paddle: 50, switches.toggle: 45, switches.dimmer: 5})
    return Layout((70 + extra_mm, 114 + extra_mm, dice.between(1, 6)), 46, (33, 67, 1.5), faces)


def australian(dice: Dice) -> Layout:
    faces = _faces({sockets.australian: 1}, {switches.small_rockers: 1})
    return Layout((116, 75, dice.between(2, 9)), 125, (80, 50, 2), faces, separate_plates=True)


def italian(dice: Dice) -> Layout:
    faces = _faces({_modules(sockets.italian): 1}, {_modules(switches.rocker): 1})
    plate = dice.between(112, 124), dice.between(78, 88), _corner_mm(dice)
    return Layout(plate, 135, (67, 45, 1), faces, separate_plates=True)


def _modules(insert: Insert) -> Insert:
    """Three narrow modules side by side, some of them blanked off."""

    def draw(pen: Relief, face: Face, dice: Dice) -> None:
        module = face._replace(outline=(21.5, 44, 1))
        for x_mm, used in zip((-22.3, 0, 22.3), dice.pick((0, 1, 0), (1, 0, 1), (1, 1, 1)), strict=True):
            if used:
                insert(pen.at(x_mm, 0), module, dice)
            else:
                pen.at(x_mm, 0).put(module.outline, face.level_mm + 0.7, face.material)

    return draw


Style = Callable[[Dice], Layout]
STYLES: Mapping[Style, float] = {
    schuko: 33,
    french: 20,
    danish: 11,
    british: 8,
    british_double: 6,
    american: 14,
    australian: 3,
    italian: 5,
}


def random_plate(dice: Dice) -> Fixture:
    style = dice.weighted(STYLES)
    layout = style(dice)
    count = dice.weighted({1: 58, 2: 22, 3: 10, 4: 7, 5: 3})
    if layout.separate_plates:
        count = min(count, 2 if layout.plate[0] > 100 else 4)
    odds = {SOCKET: 44, SWITCH: 3 if style is british_double else 48, FITTING: 9}
    labels = [dice.weighted(odds)]
    while len(labels) < count:
        labels.append(labels[-1] if dice.chance(0.65) else dice.weighted(odds))
    upright_chance = {schuko: 0.35, french: 0.35, danish: 0.7, american: 0.1, australian: 0.2, italian: 0.08}
    vertical = dice.chance(upright_chance.get(style, 0))
    trunking = dice.chance(0.5 if style is danish else 0.04)
    return draw_plate(layout, labels, dice, vertical=vertical, trunking=trunking, plug_chance=0.13)


def draw_plate(
    layout: Layout,
    labels: Sequence[str],
    dice: Dice,
    *,
    vertical: bool = False,
    trunking: bool = False,
    plug_chance: float = 0,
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
    surface_box = not trunking and dice.chance(0.07)
    level_mm = floor_mm + (dice.between(18, 36) if surface_box else dice.between(1 if trunking else 4, 11))
    bevel_mm = dice.between(1, 3.5) if dice.chance(0.65) or width_mm < 70 else dice.between(4, 13)
    if finish is housing and dice.chance(0.09):
        inner = dice.pick(white, white, black)(dice)
    else:
        inner = material.times(dice.between(0.92, 1.1))
    face = Face(layout.face, level_mm, inner, inner.times(dice.between(0.15, 0.9)))
    places_mm = [(place - (len(labels) - 1) / 2) * layout.pitch_mm for place in range(len(labels))]
    if layout.separate_plates:
        for along_mm in places_mm:
            row.at(along_mm, 0).put(layout.plate, level_mm, material, bevel_mm=bevel_mm)
    else:
        row.put((length_mm, height_mm, radius_mm), level_mm, material, bevel_mm=bevel_mm)

    # A square face stays upright in a vertical frame; any other turns with its plate.
    turn_deg = -90 * (vertical and layout.face[0] == layout.face[1])
    stepped = layout.face[0] + 12 < min(layout.pitch_mm, height_mm) and dice.chance(0.2)
    inserts = {label: dice.weighted(faces) for label, faces in layout.faces.items()}
    for label, along_mm in zip(labels, places_mm, strict=True):
        pen = row.at(along_mm, 0, turn_deg)
        if stepped:
            pen.put((layout.face[0] + 10, layout.face[1] + 10, layout.face[2] + 2), level_mm + 1.5, material)
        inserts[label](pen, face, dice)
    size_mm = (min(width_mm, layout.pitch_mm) if len(labels) > 1 else width_mm), height_mm
    gangs = []
    for label, along_mm, has_plug in zip(labels, places_mm, plugged, strict=True):
        if has_plug:
            off_mm = {110: (dice.pick(-36, 36), 4), 80: (dice.pick(-28, 28), 10), 33: (0, dice.pick(-19, 19))}
            x_mm, y_mm = off_mm.get(int(layout.face[0]), (0, 0))
            sockets.plug(row.at(along_mm + x_mm, y_mm, -90 * vertical), level_mm, dice)
        gangs.append(
            Gang(label, 0, along_mm, *size_mm[::-1]) if vertical else Gang(label, along_mm, 0, *size_mm)
        )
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
