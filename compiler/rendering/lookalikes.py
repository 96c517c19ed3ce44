"""Small things on walls and doors that a detector mistakes for devices."""

import cv2
import numpy as np

from compiler.rendering import sockets
from compiler.rendering.dice import Dice
from compiler.rendering.materials import Material, anything, black, hollow, metal, painted, white
from compiler.rendering.plates import Fixture, Gang
from compiler.rendering.relief import Relief, disc, square
from edge.arrays import Floats

LOOKALIKE = "lookalike"


def random_lookalike(dice: Dice) -> Fixture:
    relief = Relief(280, 280)
    kinds = {_handle: 4.5, _knob: 2, _lock: 1.5, _vent: 1.5, _picture: 2, _sign: 2, _pull: 1, _hinge: 1}
    kinds |= {_cover: 1.5, _holes: 1.5, _loose_cable: 1, _panes: 1.5, _flush_plate: 0.7, _spotlight: 1}
    kinds |= {_controls: 2.5, _mixer: 1, _lettering: 2, _dials: 1.5, _frames: 1, _drain: 0.6}
    dice.weighted(kinds)(relief, dice)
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


def _controls(pen: Relief, dice: Dice) -> None:
    """An entry phone, a keypad or a remote control in its holder."""
    material, width_mm, height_mm = (
        dice.pick(white, white, metal, black)(dice),
        dice.between(42, 190),
        dice.between(95, 190),
    )
    pen.put((width_mm, height_mm, dice.between(2, 12)), 20, material, bevel_mm=4)
    display = width_mm * dice.between(0.6, 0.9), height_mm * dice.between(0.15, 0.55), 2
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


def _mixer(pen: Relief, dice: Dice) -> None:
    """A shower's controls."""
    chrome, side_mm = dice.pick(metal, metal, black)(dice), dice.between(60, 170)
    pen.put(dice.pick(disc(side_mm), (side_mm * 0.7, side_mm, 8)), 6, chrome, bevel_mm=5)
    pen.at(0, -side_mm * 0.28).put(disc(dice.between(15, 40)), 25, chrome.times(0.7), bevel_mm=6)
    pen.at(0, side_mm * 0.1).put(disc(dice.between(35, 52)), 34, chrome, bevel_mm=7)
    pen.at(0, side_mm * 0.1, dice.about(0, 40)).at(0, 45).put((12, 80, 5), 38, chrome, bevel_mm=5)


def _dials(pen: Relief, dice: Dice) -> None:
    """The front of a cooker or a washing machine."""
    panel, knob = dice.pick(white, white, metal, black)(dice), dice.pick(white, metal, black)(dice)
    pen.put((280, dice.between(60, 280), 3), 3, panel)
    count, diameter_mm = dice.whole(1, 5), dice.between(20, 52)
    for place in range(count):
        at = pen.at((place - count // 2) * (diameter_mm + 22), 0, dice.about(0, 25))
        at.put(disc(diameter_mm + 5), 3, panel.times(0.6))
        at.put(disc(diameter_mm), 14, knob, bevel_mm=4)
        at.put((6, diameter_mm * 0.9, 2), 22, knob, bevel_mm=2)


def _lettering(pen: Relief, dice: Dice) -> None:
    """A brand name or a door number. Round letters pass for sockets."""
    height_mm = dice.spread(14, 70)
    text = "".join(dice.pick(*"OOGCDQ0869BaeogSINRLEHM") for _ in range(dice.whole(1, 7)))
    ink = np.zeros((int(height_mm * 1.6), min(int(height_mm * (len(text) + 0.4)), 270)), np.uint8)
    origin = int(height_mm * 0.2), int(height_mm * 1.3)
    cv2.putText(ink, text, origin, cv2.FONT_HERSHEY_DUPLEX, height_mm / 23, (255,), dice.whole(1, 4))
    paper, letters = np.array(white(dice)[:3]), np.array(dice.pick(black, painted, metal)(dice)[:3])
    pen.put(
        (ink.shape[1] + dice.spread(2, 200), ink.shape[0] + dice.spread(2, 200), 3),
        dice.between(0.5, 4),
        Material(*paper),
    )
    pen.print((paper + (letters - paper) * ink[..., None] / 255).astype(np.float32))


def _handle(pen: Relief, dice: Dice) -> None:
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


def _knob(pen: Relief, dice: Dice) -> None:
    material, diameter_mm = anything(dice), dice.between(16, 58)
    if dice.chance(0.5):
        pen.put(disc(diameter_mm + dice.between(8, 30)), 5, material, bevel_mm=3)
    outline = disc(diameter_mm) if dice.chance(0.8) else square(diameter_mm * 0.7, 3)
    pen.put(outline, dice.between(15, 35), material, bevel_mm=diameter_mm * dice.between(0.1, 0.5))


def _lock(pen: Relief, dice: Dice) -> None:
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


def _vent(pen: Relief, dice: Dice) -> None:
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


def _picture(pen: Relief, dice: Dice) -> None:
    width_mm, height_mm, rim_mm = dice.between(70, 200), dice.between(70, 200), dice.between(8, 30)
    pen.put((width_mm, height_mm, 0), 14, anything(dice), bevel_mm=2)
    pen.put((width_mm - rim_mm, height_mm - rim_mm, 0), 9, white(dice))
    width_mm, height_mm = (width_mm - rim_mm) * 0.7, (height_mm - rim_mm) * 0.7
    pen.put((width_mm, height_mm, 0), 9, painted(dice))
    for _ in range(dice.whole(3, 9)):
        at = pen.at(dice.about(0, width_mm / 6), dice.about(0, height_mm / 6), dice.between(0, 180))
        at.put((dice.between(5, width_mm / 2), dice.between(3, height_mm / 2), 9), 9, anything(dice))


def _frames(pen: Relief, dice: Dice) -> None:
    """Small pictures in thin dark frames, with wide mounts."""
    width_mm, rim_mm = dice.between(50, 110), dice.between(6, 14)
    height_mm, rim, mount = (
        width_mm * dice.spread(0.7, 1.3),
        dice.pick(black, black, painted)(dice),
        white(dice),
    )
    for place in dice.pick((0,), (0, 1), (-1, 0, 1)):
        at = pen.at(0, place * (height_mm + dice.between(15, 30)))
        at.put((width_mm, height_mm, 0), 9, rim)
        at.put((width_mm - rim_mm, height_mm - rim_mm, 0), 5, mount)
        at.put((width_mm * 0.45, height_mm * 0.45, 0), 5, mount.times(dice.between(0.5, 1.1)))
        at.at(0, 0, dice.between(0, 180)).put((width_mm * 0.3, height_mm * 0.15, 9), 5, painted(dice))


def _drain(pen: Relief, dice: Dice) -> None:
    """A basin's overflow or waste."""
    diameter_mm, count, hole = dice.between(28, 70), dice.whole(4, 8), hollow(dice)
    pen.put(disc(diameter_mm), 3, metal(dice), bevel_mm=4)
    for place in range(count):
        pen.at(0, 0, 360 * place / count).at(diameter_mm / 4, 0).put(disc(diameter_mm / count), 0, hole)


def _sign(pen: Relief, dice: Dice) -> None:
    """A label or a note: flat, with lines of print."""
    width_mm, height_mm, ink = dice.between(40, 140), dice.between(30, 130), dice.pick(black, painted)(dice)
    pen = pen.at(0, 0, dice.about(0, 2))
    pen.put((width_mm, height_mm, dice.pick(0, 4)), 0.6, dice.pick(white, white, painted)(dice))
    line_mm = dice.between(6, 20)
    lines = int(height_mm * 0.75 / line_mm)
    for line in range(lines):
        x_mm = -width_mm * 0.36
        while x_mm < width_mm * 0.36:
            glyph = line_mm * dice.between(0.1, 0.4), line_mm * dice.between(0.3, 0.65), 1
            pen.at(x_mm, (line - (lines - 1) / 2) * line_mm, dice.pick(0, 0, 25)).put(glyph, 0.6, ink)
            x_mm += line_mm * dice.between(0.35, 0.9)


def _pull(pen: Relief, dice: Dice) -> None:
    pen, material = pen.at(0, 0, dice.pick(0, 90)), anything(dice)
    length_mm, width_mm = dice.between(50, 190), dice.between(8, 36)
    pen.put((length_mm, width_mm, dice.pick(2, width_mm / 2)), dice.between(4, 25), material, bevel_mm=4)
    if width_mm > 24:
        pen.put((length_mm - 14, width_mm - 12, 5), -4, material.times(0.6), bevel_mm=3)


def _hinge(pen: Relief, dice: Dice) -> None:
    material, height_mm = dice.pick(metal, white)(dice), dice.between(50, 105)
    pen.at(dice.about(0, 6), 0).put((dice.between(2, 6), 280, 0), -2, hollow(dice))
    pen.put((dice.between(14, 55), height_mm, 2), 3, material)
    pen.put((13, height_mm, 5), 14, material, bevel_mm=6)


def _cover(pen: Relief, dice: Dice) -> None:
    """The lid of a junction box, an alarm or a sensor."""
    material, side_mm = white(dice), dice.between(45, 140)
    outline = dice.pick(
        disc(side_mm), disc(side_mm), (side_mm, side_mm * dice.pick(0.45, 0.55, 1.9), dice.between(1, 12))
    )
    pen.put(outline, dice.spread(1.5, 35), material, bevel_mm=dice.between(1, 10))


def _holes(pen: Relief, dice: Dice) -> None:
    """Wall plugs, hooks or pegboard."""
    material, hole = dice.pick(hollow, anything)(dice), disc(dice.between(4, 14))
    pitch_mm, level_mm = dice.between(18, 60), dice.pick(-2, -2, 9)
    columns, rows = dice.pick((1, 1), (2, 1), (1, 2), (2, 2), (9, 9), (9, 1), (1, 9))
    for column in range(columns):
        for row in range(rows):
            at = pen.at((column - (columns - 1) / 2) * pitch_mm, (row - (rows - 1) / 2) * pitch_mm)
            at.put(hole, level_mm, material)


def _loose_cable(pen: Relief, dice: Dice) -> None:
    for _ in range(dice.whole(1, 3)):
        sockets.cable(pen.at(0, 0, dice.between(0, 360)), 8, dice.pick(black, white)(dice), dice)


def _panes(pen: Relief, dice: Dice) -> None:
    """A distant window, or a small panelled door."""
    frame, glass = dice.pick(white, anything)(dice), dice.pick(black, metal, painted)(dice)
    columns, rows = dice.whole(1, 3), dice.whole(2, 3)
    width_mm, height_mm, bar_mm = dice.between(22, 65), dice.between(30, 70), dice.between(3, 9)
    pen.put((columns * width_mm + bar_mm, rows * height_mm + bar_mm, 0), 2, frame)
    for column in range(columns):
        for row in range(rows):
            at = pen.at((column - (columns - 1) / 2) * width_mm, (row - (rows - 1) / 2) * height_mm)
            at.put((width_mm - bar_mm, height_mm - bar_mm, 0), 0, glass.times(dice.between(0.4, 1)))


def _flush_plate(pen: Relief, dice: Dice) -> None:
    material = dice.pick(white, metal)(dice)
    pen.put((dice.between(200, 230), dice.between(130, 165), 8), 10, material, bevel_mm=3)
    radius_mm = dice.pick(3, 50)
    for x_mm, side_mm in ((-40, dice.between(70, 95)), (50, dice.between(45, 75))):
        pen.at(x_mm, 0).put(square(side_mm + 3, radius_mm), 8, material.times(0.4))
        pen.at(x_mm, 0).put(square(side_mm, radius_mm), 11, material)


def _spotlight(pen: Relief, dice: Dice) -> None:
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
