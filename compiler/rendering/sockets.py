"""Socket faces at their real dimensions, and what gets plugged into them."""

from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, moulding, screws
from compiler.rendering.materials import Material, black, hollow, metal, neutral, white
from compiler.rendering.relief import Outline, Relief, disc, square


def schuko(pen: Relief, face: Face, dice: Dice) -> None:
    pen, floor_mm = _well(pen, face, dice, dice.between(9, 17.5))
    clip = metal(dice).times(dice.between(0.2, 1))
    for side in (-1, 1):
        pen.at(0, side * 17.5).put((4.5, 6, 1), floor_mm + 8, clip)
        pen.at(side * 19, 0).put((4, 9, 1), face.level_mm - 1, face.material)
    if dice.chance(0.6):
        pen.put(disc(dice.between(3.5, 5.5)), floor_mm, clip)
    _holes(pen, dice, disc(5.6), floor_mm, (-9.5, 0), (9.5, 0))


def french(pen: Relief, face: Face, dice: Dice) -> None:
    pen, floor_mm = _well(pen, face, dice, dice.between(1, 3) if dice.chance(0.15) else dice.between(7, 15))
    _holes(pen, dice, disc(5.6), floor_mm, (-9.5, 0), (9.5, 0))
    if dice.chance(0.9):
        pen.at(0, -10).put(disc(5), floor_mm + 11, metal(dice).times(0.6))


def danish(pen: Relief, face: Face, dice: Dice) -> None:
    moulding(pen, face, face.outline, dice.between(0, 1))
    depth_mm = dice.pick(0, 0.5, 2, 4, 6, 10)
    pen.put(disc(dice.between(36, 41)), face.level_mm - depth_mm, face.material.times(dice.between(0.85, 1)))
    pen = pen.at(0, 0, dice.pick(0, 0, 0, 180, 90, 45))
    floor_mm = face.level_mm - depth_mm
    if dice.chance(0.15):  # the slanted slots of a computer socket
        for side in (-1, 1):
            _holes(pen.at(side * 9.5, -2, side * 30), dice, (3, 8, 0), floor_mm, (0, 0))
    else:
        _holes(pen, dice, disc(5.8), floor_mm, (-9.5, -2), (9.5, -2))
    if dice.chance(0.8):
        _holes(pen, dice, (7, 5.5, 2.5), floor_mm, (0, 11))


def british(pen: Relief, face: Face, dice: Dice) -> None:
    """One outlet on a square plate, or two on a wide one."""
    double, switched = face.outline[0] > 100, dice.chance(0.9)
    apart_mm, inboard_mm = dice.between(33, 39), dice.pick(8, 9, 12, 14, 58)
    rocker = dice.between(9, 14), dice.between(18, 25), 1.5
    for side in (-1, 1) if double else (1,):
        outlet = pen.at(side * apart_mm if double else -7 * switched * dice.pick(0, 1), 4)
        _holes(outlet, dice, (4.8, 8.8, 0), face.level_mm, (0, -12))
        _holes(outlet, dice, (7.5, 4.8, 0), face.level_mm, (-11, 10), (11, 10))
        if switched:
            at = pen.at(side * inboard_mm if double else 22, -16)
            moulding(at, face, rocker, 3, slope=dice.pick(-0.2, 0.2))
    reach_mm = 60.3 if double else 30.2
    screws(pen, face, dice, (-reach_mm, 0), (reach_mm, 0))


def american(pen: Relief, face: Face, dice: Dice) -> None:
    """A duplex receptacle, plain or in a decorator insert."""
    pen = pen.at(0, 0, dice.pick(0, 0, 0, 180))
    decorator = dice.chance(0.45)
    if decorator:
        moulding(pen, face, (33, 67, 1.5), 1.5)
        screws(pen, face, dice, (0, -48), (0, 48))
        if dice.chance(0.4):
            for y_mm in (-4, 4):
                button = face._replace(material=dice.pick(face.material, face.material, black(dice)))
                moulding(pen.at(0, y_mm), button, (14, 5, 0.5), 2)
    else:
        screws(pen, face, dice, (0, 0))
    for side in (-1, 1):
        outlet = pen.at(0, side * 19.5)
        if not decorator:
            moulding(outlet, face, (34, 28, 11), 1.5)
        _holes(outlet, dice, (2.4, 8, 0), face.level_mm, (-6.3, -4), (6.3, -4))
        _holes(outlet, dice, disc(5.2), face.level_mm, (0, 8))


def australian(pen: Relief, face: Face, dice: Dice) -> None:
    rocker = dice.between(10, 14), dice.between(16, 21), dice.pick(2, 6)
    for x_mm in dice.pick((-28, 28), (-28, 28), (0,)):
        for side in (-1, 1):
            _holes(pen.at(x_mm + side * 7, 4, side * 30), dice, (2.4, 8, 0), face.level_mm, (0, 0))
        _holes(pen, dice, (2.4, 8, 0), face.level_mm, (x_mm, 18))
        moulding(pen.at(x_mm * 0.7, -17), face, rocker, 3, slope=dice.pick(-0.2, 0.2))


def italian(pen: Relief, face: Face, dice: Dice) -> None:
    """One 22 mm module with three holes in a line."""
    moulding(pen, face, face.outline, 0.5)
    _holes(pen, dice, (5, dice.pick(5, 8.5), 2.5), face.level_mm, (0, -11.5), (0, 11.5))
    _holes(pen, dice, disc(5), face.level_mm, (0, 0))


def lidded(pen: Relief, face: Face, dice: Dice) -> None:
    width_mm, height_mm, _ = face.outline
    moulding(pen, face, dice.pick(face.outline, disc(width_mm - 4)), dice.between(4, 8), bow_mm=2)
    pen.at(0, 4 - height_mm / 2).put((width_mm * 0.7, 6, 2), face.level_mm + 9, face.material.times(0.85))
    pen.at(0, height_mm / 2 - 2).put((16, 5, 2), face.level_mm + 9, face.material)


def plug(pen: Relief, level_mm: float, dice: Dice) -> None:
    """A plug or a charger, mostly with its cable hanging down."""
    material = black(dice) if dice.chance(0.55) else white(dice)
    body = dice.weighted(
        {
            disc(dice.between(34, 39)): 5,
            (36, 15, 7): 1.5,
            square(dice.between(42, 54), dice.between(8, 22)): 3,
            (dice.between(28, 45), dice.between(40, 70), 6): 1.5,
        }
    )
    top_mm = level_mm + dice.between(12, 34)
    pen.put(body, top_mm, material, bevel_mm=dice.between(3, 9))
    if dice.chance(0.92):
        cable(pen.at(0, dice.pick(0, body[1] / 2 - 4)), top_mm + 4, material, dice)


def cable(pen: Relief, level_mm: float, material: Material, dice: Dice) -> None:
    thick_mm, bend_deg = dice.between(4, 8), dice.about(0, 6)
    pen = pen.at(0, 0, dice.about(0, 35))
    for link in range(26):
        width_mm = thick_mm + max(7 - 2 * link, 0)
        pen.put((width_mm, 16, width_mm / 2), max(level_mm - 2 * link, 7), material, bevel_mm=2)
        bend_deg = 0.8 * bend_deg + dice.about(0, 2)
        pen = pen.at(0, 8, bend_deg)


def _well(pen: Relief, face: Face, dice: Dice, depth_mm: float) -> tuple[Relief, float]:
    """The round recess of a continental socket: the pen turned as its holes are, and its floor's level."""
    if dice.chance(0.8):
        moulding(
            pen, face, face.outline if dice.chance(0.8) else disc(dice.between(44, 56)), dice.between(0, 2)
        )
    floor_mm = face.level_mm - depth_mm
    inside = face.material.times(dice.between(0.7, 1))
    pen.put(disc(dice.between(38.5, 41)), floor_mm, inside, bevel_mm=dice.between(1, 3.5))
    return pen.at(0, 0, dice.weighted({0: 70, 90: 15, 180: 7, 45: 4, -45: 4})), floor_mm


def _holes(
    pen: Relief, dice: Dice, outline: Outline, level_mm: float, *places_mm: tuple[float, float]
) -> None:
    # Child shutters leave a hole nearly as pale as its plate.
    material = neutral(dice.between(0.25, 0.5)) if dice.chance(0.12) else hollow(dice)
    for x_mm, y_mm in places_mm:
        pen.at(x_mm, y_mm).put(outline, level_mm - 2, material)
