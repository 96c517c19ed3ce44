"""Ironmongery, plumbing and controls of about a plate's size."""

from compiler.rendering import sockets
from compiler.rendering.dice import Dice
from compiler.rendering.materials import anything, black, hollow, metal, white
from compiler.rendering.relief import Relief, disc, square


def controls(pen: Relief, dice: Dice) -> None:
    """An entry phone, a keypad or a remote control in its holder."""
    material, width_mm, height_mm = (
        dice.pick(white, white, metal, black)(dice),
        dice.between(42, 190),
        dice.between(95, 190),
    )
    pen.put((width_mm, height_mm, dice.between(2, 12)), 20, material, bevel_mm=4)
    display = width_mm * dice.between(0.6, 0.9), height_mm * dice.between(0.15, 0.65), 2
    pen.at(0, display[1] / 2 - height_mm * 0.42).put(display, 19, dice.pick(black, metal)(dice))
    button, finish = (
        (dice.between(6, 13), dice.between(4, 10), 3),
        dice.pick(material.times(0.7), anything(dice)),
    )
    columns = dice.whole(2, 4)
    for row in range(dice.whole(0, 4)):
        for column in range(columns):
            x_mm = (column - (columns - 1) / 2) * width_mm * 0.7 / columns
            pen.at(x_mm, height_mm * (0.38 - 0.11 * row)).put(button, 22, finish)


def mixer(pen: Relief, dice: Dice) -> None:
    """A shower's controls."""
    chrome, side_mm = dice.pick(metal, metal, black)(dice), dice.between(60, 170)
    pen.put(dice.pick(disc(side_mm), (side_mm * 0.7, side_mm, 8)), 6, chrome, bevel_mm=5)
    pen.at(0, -side_mm * 0.28).put(disc(dice.between(15, 40)), 25, chrome.times(0.7), bevel_mm=6)
    pen.at(0, side_mm * 0.1).put(disc(dice.between(35, 52)), 34, chrome, bevel_mm=7)
    pen.at(0, side_mm * 0.1, dice.about(0, 40)).at(0, 45).put((12, 80, 5), 38, chrome, bevel_mm=5)


def dials(pen: Relief, dice: Dice) -> None:
    """The front of a cooker or a washing machine."""
    panel, knob = dice.pick(white, white, metal, black)(dice), dice.pick(white, metal, black)(dice)
    pen.put((280, dice.between(60, 280), 3), 3, panel)
    count, diameter_mm = dice.whole(1, 5), dice.between(16, 52)
    grip, legend = dice.pick((6, diameter_mm * 0.9, 2), disc(diameter_mm / 4)), dice.chance(0.5)
    for place in range(count):
        at = pen.at((place - count // 2) * (diameter_mm + 22), 0, dice.about(0, 25))
        at.put(disc(diameter_mm + 5), 3, panel.times(0.6))
        at.put(disc(diameter_mm), 14, knob, bevel_mm=4)
        at.put(grip, 20, knob.times(dice.between(0.4, 1)), bevel_mm=2)
        if legend:
            at.at(0, -diameter_mm / 2 - 13).put((dice.between(10, 22), 3, 0), 3, panel.times(0.4))


def handle(pen: Relief, dice: Dice) -> None:
    material = dice.pick(metal, metal, black, white)(dice)
    rose = dice.pick(
        disc(52),
        square(52, 3),
        (dice.between(28, 48), dice.between(70, 150) + dice.pick(0, 70), dice.pick(3, 14)),
    )
    pen = pen.at(0, dice.about(0, 12))
    pen.at(0, 20 * (rose[1] > 100)).put(rose, 7, material, bevel_mm=2)
    if rose[1] == 52 and dice.chance(0.7):
        pen.at(0, 78).put(rose, 7, material, bevel_mm=2)
    if rose[1] == 52 or rose[1] > 170:
        _keyhole(pen.at(0, 78), 7, dice)
    lever = pen.at(0, 0, dice.pick(0, 180, 0, 180, 90)).at(dice.between(35, 50), 0)
    lever.put((dice.between(85, 125), dice.between(14, 22), 8), 36, material, bevel_mm=6)


def knob(pen: Relief, dice: Dice) -> None:
    material, diameter_mm = anything(dice), dice.between(16, 58)
    if dice.chance(0.5):
        pen.put(disc(diameter_mm + dice.between(8, 30)), 5, material, bevel_mm=3)
    outline = disc(diameter_mm) if dice.chance(0.8) else square(diameter_mm * 0.7, 3)
    pen.put(outline, dice.between(15, 35), material, bevel_mm=diameter_mm * dice.between(0.1, 0.5))


def lock(pen: Relief, dice: Dice) -> None:
    side_mm = dice.between(28, 62)
    pen.put(dice.pick(disc(side_mm), square(side_mm), (30, 65, 14)), 8, metal(dice), bevel_mm=3)
    if dice.chance(0.3):
        pen.at(0, 0, dice.pick(0, 90)).put((8, 28, 3), 22, metal(dice))
    else:
        _keyhole(pen, 8, dice)


def _keyhole(pen: Relief, level_mm: float, dice: Dice) -> None:
    material = dice.pick(hollow, metal)(dice)
    pen.at(0, -5).put(disc(dice.between(8, 16)), level_mm - 2, material)
    pen.at(0, 4).put((dice.between(4, 9), 18, 2), level_mm - 2, material)


def vent(pen: Relief, dice: Dice) -> None:
    material = dice.pick(white, white, metal)(dice)
    width_mm, height_mm, pitch_mm = dice.between(70, 210), dice.between(60, 170), dice.between(7, 18)
    pen.put((width_mm, height_mm, 3), 7, material, bevel_mm=3)
    slot, columns = material.times(dice.between(0.05, 0.7)), dice.pick(1, 1, 2, 3)
    slats = int((height_mm - 20) / pitch_mm)
    for slat in range(slats):
        for column in range(columns):
            x_mm = (column - (columns - 1) / 2) * (width_mm - 16) / columns
            at = pen.at(x_mm, (slat - (slats - 1) / 2) * pitch_mm)
            at.put(((width_mm - 16) / columns - 5, pitch_mm * 0.45, 1), 2, slot)


def drain(pen: Relief, dice: Dice) -> None:
    """A basin's overflow or waste."""
    diameter_mm, count, hole = dice.between(28, 70), dice.whole(4, 8), hollow(dice)
    pen.put(disc(diameter_mm), 3, metal(dice), bevel_mm=4)
    for place in range(count):
        pen.at(0, 0, 360 * place / count).at(diameter_mm / 4, 0).put(disc(diameter_mm / count), 0, hole)


def pull(pen: Relief, dice: Dice) -> None:
    pen, material = pen.at(0, 0, dice.pick(0, 90)), anything(dice)
    length_mm, width_mm = dice.between(50, 190), dice.between(8, 36)
    pen.put((length_mm, width_mm, dice.pick(2, width_mm / 2)), dice.between(4, 25), material, bevel_mm=4)
    if width_mm > 24:
        pen.put((length_mm - 14, width_mm - 12, 5), -4, material.times(0.6), bevel_mm=3)


def hinge(pen: Relief, dice: Dice) -> None:
    material, height_mm = dice.pick(metal, white)(dice), dice.between(50, 105)
    pen.at(dice.about(0, 6), 0).put((dice.between(2, 6), 280, 0), -2, hollow(dice))
    pen.put((dice.between(14, 55), height_mm, 2), 3, material)
    pen.put((13, height_mm, 5), 14, material, bevel_mm=6)


def cover(pen: Relief, dice: Dice) -> None:
    """The lid of a junction box, an alarm or a sensor."""
    material, side_mm = white(dice), dice.between(45, 140)
    outline = dice.pick(
        disc(side_mm), disc(side_mm), (side_mm, side_mm * dice.pick(0.45, 0.55, 1.9), dice.between(1, 12))
    )
    pen.put(outline, dice.spread(1.5, 35), material, bevel_mm=dice.between(1, 10))


def holes(pen: Relief, dice: Dice) -> None:
    """Wall plugs, hooks or pegboard."""
    material, hole = dice.pick(hollow, anything)(dice), disc(dice.between(4, 14))
    pitch_mm, level_mm = dice.between(18, 60), dice.pick(-2, -2, 9)
    columns, rows = dice.pick((1, 1), (2, 1), (1, 2), (2, 2), (9, 9), (9, 1), (1, 9))
    for column in range(columns):
        for row in range(rows):
            at = pen.at((column - (columns - 1) / 2) * pitch_mm, (row - (rows - 1) / 2) * pitch_mm)
            at.put(hole, level_mm, material)


def loose_cable(pen: Relief, dice: Dice) -> None:
    for _ in range(dice.whole(1, 3)):
        sockets.cable(pen.at(0, 0, dice.between(0, 360)), 8, dice.pick(black, white)(dice), dice)


def flush_plate(pen: Relief, dice: Dice) -> None:
    material = dice.pick(white, metal)(dice)
    pen.put((dice.between(200, 230), dice.between(130, 165), 8), 10, material, bevel_mm=3)
    radius_mm = dice.pick(3, 50)
    for x_mm, side_mm in ((-40, dice.between(70, 95)), (50, dice.between(45, 75))):
        pen.at(x_mm, 0).put(square(side_mm + 3, radius_mm), 8, material.times(0.4))
        pen.at(x_mm, 0).put(square(side_mm, radius_mm), 11, material)


def spotlight(pen: Relief, dice: Dice) -> None:
    """A ceiling lamp or a valve, often seen at a slant."""
    width_mm, squash = dice.between(50, 120), dice.pick(1, dice.between(0.35, 1))
    pen.put((width_mm, width_mm * squash, width_mm), 6, dice.pick(white, metal)(dice), bevel_mm=4)
    width_mm *= dice.between(0.5, 0.8)
    pen.put(
        (width_mm, width_mm * squash, width_mm),
        0,
        dice.pick(white(dice).times(2), anything(dice)),
        bevel_mm=4,
    )
