"""Small random pieces of wall to train on."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from compiler.datasets.labelled import IGNORE, LabelledWall, Mark
from compiler.rendering.camera import photograph
from compiler.rendering.dice import Dice
from compiler.rendering.lighting import random_lighting
from compiler.rendering.lookalikes import LOOKALIKE, cut_out, random_lookalike
from compiler.rendering.mounting import mount
from compiler.rendering.plates import Fixture
from compiler.rendering.styles import random_plate
from compiler.rendering.surfaces import add_trim, random_surface
from edge.arrays import Floats
from protocol.wall import Pixels, Wall

SCENE_MM = 608
_FAINTEST_LEVELS, _DARKEST_LEVEL = 1.4, 35


def random_fixture(dice: Dice) -> Fixture:
    return random_plate(dice) if dice.chance(0.74) else random_lookalike(dice)


def render_scene(
    rng: np.random.Generator,
    backdrops: Sequence[LabelledWall],
    mm_per_px: float,
    subject: Callable[[Dice], Fixture] = random_fixture,
) -> LabelledWall:
    """A fixture on a drawn wall or on a plain part of one of the `backdrops`, which may be none.

    Marks are sockets, switches, other fittings and lookalikes; `IGNORE` where one cannot be made out.
    """
    dice, side_px = Dice(rng), round(SCENE_MM / mm_per_px)
    fixture = subject(dice)
    if backdrops and fixture.gangs[0].label == LOOKALIKE and dice.chance(0.3):
        fixture = cut_out(_plain_crop(backdrops, dice, side_px, tries=1), dice)
    extent_mm = max(max(abs(g.x_mm) + g.width_mm / 2, abs(g.y_mm) + g.height_mm / 2) for g in fixture.gangs)
    if backdrops and dice.chance(0.45):
        surface = _plain_crop(backdrops, dice, side_px, tries=dice.pick(2, 5, 9))
    else:
        surface = random_surface(dice, side_px, mm_per_px)
        for _ in range(dice.weighted({0: 4, 1: 5, 2: 2})):
            add_trim(surface, dice, min(extent_mm, dice.pick(42, 200)) / mm_per_px, mm_per_px)

    lighting, to_px = random_lighting(dice), _distortion(dice) / mm_per_px
    glow, middle_px = _glow(surface, dice), side_px / 2 + dice.about(0, 4)
    marks = mount(surface, fixture, (middle_px, middle_px), to_px, lighting, glow)
    if dice.chance(0.06):  # the same frame again, close above or below
        below_mm = dice.pick(-1, 1) * (
            fixture.gangs[0].height_mm + 2 * abs(fixture.gangs[0].y_mm) + dice.between(4, 30)
        )
        x_px, y_px = (to_px @ (0, below_mm) + middle_px).tolist()
        marks += mount(surface, fixture, (x_px, y_px), to_px, lighting, glow)
    elif dice.chance(0.18):
        away_mm = [dice.about(0, 15), dice.pick(-1, 1) * (extent_mm + dice.between(50, 160))][
            :: dice.pick(1, -1)
        ]
        centre_px = middle_px + away_mm[0] / mm_per_px, middle_px + away_mm[1] / mm_per_px
        neighbours = mount(surface, random_fixture(dice), centre_px, to_px, lighting, glow)
        marks = _ignoring_overlaps(marks, neighbours)
    if backdrops and dice.chance(0.3):
        marks = _put_in_front(surface, _plain_crop(backdrops, dice, side_px, tries=1), marks, dice, mm_per_px)
    if dice.chance(0.15):
        _shade(surface, dice, mm_per_px)

    pixels = photograph(surface, dice, mm_per_px)
    if dice.chance(0.15):  # the texture ends just past the fixture
        end_px = round(middle_px + dice.between(35, 150) / mm_per_px)
        pixels = pixels[:end_px] if dice.chance(0.4) else np.ascontiguousarray(pixels[:, :end_px])
    height_px, width_px = pixels.shape[:2]
    marks = [mark for mark in marks if 0 <= mark.x_px < width_px and 0 <= mark.y_px < height_px]
    marks = [mark if _visible(pixels, mark, mm_per_px) else mark._replace(label=IGNORE) for mark in marks]
    return LabelledWall(Wall("rendered", width_px, height_px, mm_per_px), pixels, marks)


def _visible(pixels: Pixels, mark: Mark, mm_per_px: float) -> bool:
    """A device lost in darkness or glare would teach the model to see devices in blank wall."""
    half_px = 0.4 * min(mark.w_px, mark.h_px)
    left, top = max(int(mark.x_px - half_px), 0), max(int(mark.y_px - half_px), 0)
    face = pixels[top : int(mark.y_px + half_px) + 1, left : int(mark.x_px + half_px) + 1, 1].astype(
        np.float32
    )
    fine, coarse = (cv2.GaussianBlur(face, (0, 0), sigma_mm / mm_per_px) for sigma_mm in (2, 8))
    return bool(np.std(fine - coarse) >= _FAINTEST_LEVELS and fine.max() >= _DARKEST_LEVEL)


def _plain_crop(backdrops: Sequence[LabelledWall], dice: Dice, side_px: int, tries: int) -> Floats:
    """Of a few random squares without a real device, the one whose middle is the plainest."""
    photo = backdrops[dice.whole(0, len(backdrops) - 1)]
    height, width = photo.pixels.shape[:2]
    squares = []
    for _ in range(tries):
        side = min(int(SCENE_MM / dice.spread(1.3, 4)), width, height)
        left, top = dice.whole(0, width - side), dice.whole(0, height - side)
        if not any(0 <= mark.x_px - left < side and 0 <= mark.y_px - top < side for mark in photo.marks):
            squares.append(photo.pixels[top : top + side, left : left + side])
    if not squares:
        return random_surface(dice, side_px, SCENE_MM / side_px)

    def busyness(square: Pixels) -> float:
        middle = square[
            len(square) * 2 // 5 : len(square) * 3 // 5 + 1, len(square) * 2 // 5 : len(square) * 3 // 5 + 1
        ]
        means, deviations = cv2.meanStdDev(middle)
        return float((deviations[1, 0] + 3) / (means[1, 0] + 10))

    plainest = cv2.resize(min(squares, key=busyness), (side_px, side_px), interpolation=cv2.INTER_LINEAR)
    return np.multiply(plainest, 1 / 255, dtype=np.float32)


def _shade(surface: Floats, dice: Dice, mm_per_px: float) -> None:
    """The shadow of something in the room, or a rail or chair leg in front, near the middle."""
    angle, rail = dice.pick(0, math.pi / 2, dice.between(0, math.pi)), dice.chance(0.3)
    along_mm = (np.arange(len(surface), dtype=np.float32) - len(surface) / 2) * mm_per_px
    away_mm = along_mm * math.cos(angle) + along_mm[:, None] * math.sin(angle) + dice.about(0, 45)
    if rail:
        cover = np.clip(dice.between(3, 9) - np.abs(away_mm), 0, 1) * dice.between(0.4, 0.9)
    else:
        cover = (1 + np.tanh(away_mm * dice.pick(-1, 1) / dice.spread(4, 60))) * dice.between(0.05, 0.25)
    surface *= 1 - cover[..., None]


def _distortion(dice: Dice) -> Floats:
    """What a rough scale, a wall out of plane and a plate out of true do to a fixture."""
    scale, aspect = (
        dice.spread(0.74, 1.2),
        math.exp(dice.about(0, 0.07) - 0.4 * dice.chance(0.05) * dice.between(0, 1)),
    )
    turn, shear = dice.about(0, 0.015), dice.about(0, 0.06 if dice.chance(0.15) else 0.01)
    return np.array([[aspect, -turn], [turn + shear, 1]], np.float32) * np.float32(scale)


def _glow(surface: Floats, dice: Dice) -> Floats:
    """A guess at the light that falls on the middle of `surface`, from how the wall looks there."""
    middle, reach = len(surface) // 2, len(surface) // 14
    wall = (
        np.array(cv2.mean(surface[middle - reach : middle + reach, middle - reach : middle + reach])[:3])
        + 0.02
    )
    level = wall.mean()
    tint = wall / level
    if np.ptp(tint) < 0.3 and level > 0.4 and dice.chance(0.75):  # a white wall
        return (level / dice.between(0.8, 0.98) * tint ** dice.between(0.6, 1.1)).astype(np.float32)
    return (dice.between(max(level, 0.3), max(level * 1.2, 0.95)) * tint ** dice.between(0, 0.5)).astype(
        np.float32
    )


def _ignoring_overlaps(first: list[Mark], second: list[Mark]) -> list[Mark]:
    def covered(mark: Mark) -> bool:
        return any(
            abs(mark.x_px - other.x_px) < (mark.w_px + other.w_px) * 0.45
            and abs(mark.y_px - other.y_px) < (mark.h_px + other.h_px) * 0.45
            for other in second
        )

    return [mark._replace(label=IGNORE) if covered(mark) else mark for mark in first] + second


def _put_in_front(
    surface: Floats, clutter: Floats, marks: list[Mark], dice: Dice, mm_per_px: float
) -> list[Mark]:
    """Furniture beside the fixture, or over part of it."""
    side_px, angle = len(surface), dice.pick(0, 90, 90, 180) + dice.pick(0, 0, dice.about(0, 25))
    width_px, depth_px = dice.spread(60, 900) / mm_per_px, dice.spread(40, 600) / mm_per_px
    away_px = dice.between(12, 170) / mm_per_px + depth_px / 2
    centre = (
        side_px / 2 + away_px * math.cos(math.radians(angle)),
        side_px / 2 + away_px * math.sin(math.radians(angle)),
    )
    cover = np.zeros((side_px, side_px), np.uint8)
    cv2.fillConvexPoly(cover, cv2.boxPoints((centre, (depth_px, width_px), angle)).astype(np.int32), (1,))
    cv2.copyTo(clutter, cover, surface)

    def hidden(mark: Mark) -> bool:
        left, top = max(int(mark.x_px - mark.w_px / 2), 0), max(int(mark.y_px - mark.h_px / 2), 0)
        return bool(
            cover[top : top + int(mark.h_px), left : left + int(mark.w_px)].sum()
            > 0.38 * mark.w_px * mark.h_px
        )

    return [mark._replace(label=IGNORE) if hidden(mark) else mark for mark in marks]
