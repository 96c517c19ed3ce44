"""Switch faces at their real dimensions."""

from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, moulding, screws
from compiler.rendering.materials import metal, neutral, signal
from compiler.rendering.relief import Relief, disc


def rocker(pen: Relief, face: Face, dice: Dice) -> None:
    """Fills the face, whole or split."""
    width_mm, height_mm, radius_mm = face.outline
    leaves = dice.weighted({1: 66, 2: 31, 3: 3}) if width_mm > 30 else 1
    rise_mm, tilt = dice.between(1.5, 4.5), dice.between(0.02, 0.11)
    bow_mm = dice.between(-2, 3) if dice.chance(0.4) else 0
    if width_mm == height_mm:
        pen = pen.at(0, 0, dice.weighted({0: 9, 90: 1}))
    if dice.chance(0.4):  # a glossy face mirrors another part of the room than its frame does
        face = face._replace(material=face.material.times(dice.spread(0.85, 1.25)))
    if dice.chance(0.25):  # a tight fit, which leaves hardly a line
        face = face._replace(seam=face.material.times(dice.between(0.65, 1)))
    if leaves > 1:
        radius_mm = min(radius_mm, 4)
    for leaf in range(leaves):
        at = pen.at((leaf - (leaves - 1) / 2) * width_mm / leaves, 0)
        outline = width_mm / leaves - 0.8, height_mm, radius_mm
        moulding(at, face, outline, rise_mm, slope=dice.pick(-tilt, tilt), bow_mm=bow_mm)
    if dice.chance(0.15):  # a pilot light or a printed symbol
        mark = dice.between(3, 11), dice.between(2, 5), 1
        level_mm = face.level_mm + rise_mm
        pen.at(0, dice.pick(0, 0.3, -0.3) * height_mm).put(mark, level_mm, neutral(dice.between(0.15, 0.6)))


def keys(pen: Relief, face: Face, dice: Dice) -> None:
    """Danish: one or two flat keys that take up only part of a module."""
    moulding(pen, face, face.outline, 0.5)
    width_mm, height_mm, radius_mm = face.outline
    key = width_mm * dice.between(0.7, 0.95), height_mm * dice.between(0.35, 0.48), radius_mm
    if dice.chance(0.45):  # the older, small key
        key = dice.between(12, 30), dice.between(9, 20), dice.between(1, 3)
    if dice.chance(0.2):
        face = face._replace(material=signal(dice))
    pen = pen.at(0, 0, dice.pick(0, 90))
    for share in dice.pick((0,), (0,), (-0.25, 0.25), (-0.25, 0.25), (dice.pick(-0.2, 0.2),)):
        moulding(pen.at(0, share * height_mm), face, key, 3, slope=dice.between(-0.15, 0.15))


def small_rockers(pen: Relief, face: Face, dice: Dice) -> None:
    """British and Australian: one to four narrow rockers on a bare plate."""
    count = dice.weighted({1: 55, 2: 28, 3: 14, 4: 3})
    outline = dice.between(10, 17 if count > 2 else 24), dice.between(20, 33), dice.pick(1, 1, 2, 5)
    pitch_mm = outline[0] + dice.between(1, 9 if count < 3 else 3)
    for place in range(count):
        at = pen.at((place - (count - 1) / 2) * pitch_mm, 0)
        moulding(at, face, outline, dice.between(2.5, 4.5), slope=dice.pick(-1, 1) * dice.between(0.12, 0.25))
    if dice.chance(0.85):
        screws(pen, face, dice, (-30.2, 0), (30.2, 0))


def paddle(pen: Relief, face: Face, dice: Dice) -> None:
    """An American decorator rocker, sometimes with a dimmer's slider."""
    moulding(pen, face, (33, 67, 1.5), 1)
    face = face._replace(level_mm=face.level_mm + 1)
    slider = dice.chance(0.2)
    outline = 21 if slider else dice.between(26, 31), dice.between(56, 63), 1
    moulding(
        pen.at(-3 * slider, 0), face, outline, 3, slope=dice.pick(-0.08, 0.08), bow_mm=dice.between(-2, 0)
    )
    if slider:
        moulding(pen.at(12, 0), face, (2.5, 48, 1), 0)
    if dice.chance(0.7):
        screws(pen, face, dice, (0, -48), (0, 48))


def toggle(pen: Relief, face: Face, dice: Dice) -> None:
    moulding(pen, face, (10, 24, 0.5), -0.5)
    way = dice.pick(-1, 1)
    pen.at(0, way * 4).put((7, 13, 1.5), face.level_mm + 10, face.material, slope=way * 0.7, bevel_mm=2)
    if face.outline[1] > 60:
        screws(pen, face, dice, (0, -30), (0, 30))


def dimmer(pen: Relief, face: Face, dice: Dice) -> None:
    if dice.chance(0.6):
        moulding(pen, face, face.outline, 1)
    knob = face.material if dice.chance(0.85) else metal(dice)
    pen.put(disc(dice.between(22, 40)), face.level_mm + dice.between(8, 15), knob, bevel_mm=2.5)
