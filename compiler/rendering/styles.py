"""The national styles of plate, at their real dimensions, and how often each is drawn."""

from collections.abc import Callable, Mapping

from compiler.rendering import fittings, sockets, switches
from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, Insert
from compiler.rendering.materials import housing, neutral, white
from compiler.rendering.plates import FITTING, SOCKET, SWITCH, Fixture, Layout, draw_plate
from compiler.rendering.relief import Relief, square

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
    pitch_mm = side_mm + dice.between(0, 6) if separate else dice.weighted({71: 8, 57: 2})
    if pitch_mm < face[0] + 2:
        face = square(52, face[2])
    return Layout((side_mm + dice.pick(0, 0, 0, 4), side_mm, radius_mm), pitch_mm, face, faces, separate)


def french(dice: Dice) -> Layout:
    side_mm = dice.between(39, 54)
    face = square(side_mm, dice.weighted({1.5: 6, 6: 2, side_mm / 2: 1.5}))
    pitch_mm = dice.weighted({71: 7, 57: 2, side_mm + 2: 1})
    plate = square(dice.between(76, 86), _corner_mm(dice))
    return Layout(plate, pitch_mm, face, _faces({sockets.french: 1}, _ROCKERS))


def danish(dice: Dice) -> Layout:
    """Small modules, with a slim frame or none."""
    side_mm = dice.between(44, 52) if dice.chance(0.75) else dice.between(54, 66)
    plate = square(side_mm + dice.pick(2, 3, 6, 14), dice.between(1, 6))
    faces = _faces({sockets.danish: 1}, {switches.rocker: 1, switches.keys: 1})
    pitch_mm, face = side_mm + dice.pick(1, 2, 8, 22), square(side_mm - 2, dice.between(1, 5))
    return Layout(plate, pitch_mm, face, faces, separate_plates=pitch_mm > plate[0] and dice.chance(0.5))


def british(dice: Dice) -> Layout:
    faces = _faces({sockets.british: 1}, {switches.small_rockers: 88, switches.dimmer: 6, switches.rocker: 6})
    return Layout(
        square(86, dice.between(1, 6)), dice.between(90, 110), square(52), faces, separate_plates=True
    )


def british_double(dice: Dice) -> Layout:
    faces = _faces({sockets.british: 1}, {switches.small_rockers: 1})
    plate = 146, 86, dice.between(1, 6)
    return Layout(plate, dice.between(150, 175), (110, 52, 1), faces, True, ((-36, 8), (36, 8)))


def american(dice: Dice) -> Layout:
    extra_mm = dice.pick(0, 0, 9)
    faces = _faces({sockets.american: 1}, {switches.paddle: 50, switches.toggle: 45, switches.dimmer: 5})
    return Layout(
        (70 + extra_mm, 114 + extra_mm, dice.between(1, 6)),
        46,
        (33, 67, 1.5),
        faces,
        False,
        ((0, -19), (0, 19)),
    )


def australian(dice: Dice) -> Layout:
    faces = _faces({sockets.australian: 1}, {switches.small_rockers: 1})
    return Layout((116, 75, dice.between(2, 9)), 125, (80, 50, 2), faces, True, ((-28, 10), (28, 10)))


def italian(dice: Dice) -> Layout:
    faces = _faces({_modules(sockets.italian): 3, sockets.schuko: 1}, {_modules(switches.rocker): 1})
    plate = dice.between(112, 124), dice.between(78, 88), _corner_mm(dice)
    return Layout(plate, 135, (67, 45, 1), faces, separate_plates=True)


def weatherproof(dice: Dice) -> Layout:
    """A surface box with a darker lid or rocker, as in cellars and yards."""
    side_mm = dice.between(62, 84)
    face = side_mm * dice.between(0.62, 0.92), side_mm * dice.between(0.72, 0.92), dice.between(2, 8)
    faces = _faces({_tinted(sockets.lidded): 1}, {_tinted(switches.rocker): 1})
    return Layout(square(side_mm, dice.between(3, 10)), side_mm - 2, face, faces)


def _tinted(insert: Insert) -> Insert:
    def draw(pen: Relief, face: Face, dice: Dice) -> None:
        slate = neutral(dice.spread(0.05, 0.55), dice.between(-0.8, 0.05), dice.between(0, 0.4))
        insert(pen, face._replace(material=slate), dice)

    return draw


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
    danish: 16,
    british: 8,
    british_double: 8,
    american: 14,
    australian: 3,
    italian: 5,
    weatherproof: 2.5,
}
_VERTICAL_CHANCE: Mapping[Style, float] = {
    schuko: 0.35,
    french: 0.35,
    danish: 0.7,
    american: 0.1,
    australian: 0.2,
    italian: 0.08,
}
_BOX_CHANCE: Mapping[Style, float] = {british: 0.2, british_double: 0.25, weatherproof: 1}


def random_plate(dice: Dice) -> Fixture:
    style = dice.weighted(STYLES)
    layout = style(dice)
    count = dice.weighted({1: 58, 2: 22, 3: 10, 4: 7, 5: 3})
    if layout.separate_plates:
        count = min(count, 2 if layout.plate[0] > 100 else 4)
    if style is weatherproof:
        count = min(count, 2)
    if style is danish:
        count = dice.whole(1, 5)
    odds = {SOCKET: 44, SWITCH: 3 if style is british_double else 48, FITTING: 9}
    labels = [dice.weighted(odds)]
    while len(labels) < count:
        labels.append(labels[-1] if dice.chance(0.35 if style is danish else 0.6) else dice.weighted(odds))
    vertical = dice.chance(_VERTICAL_CHANCE.get(style, 0))
    trunking = dice.chance(0.5 if style is danish else 0.04)
    finish = white if trunking or style is danish else housing
    return draw_plate(
        layout,
        labels,
        dice,
        vertical=vertical,
        trunking=trunking,
        plug_chance=dice.weighted({0: 3, 0.05: 4, 0.6: 2, 1: 1}) if style is not weatherproof else 0,
        box_chance=_BOX_CHANCE.get(style, 0.08),
        signal_chance=0.2 if style is danish else 0.012,
        finish=finish,
    )
