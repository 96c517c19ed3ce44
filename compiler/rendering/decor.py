"""Pictures, print and patterns of about a plate's size."""

import cv2
import numpy as np

from compiler.rendering.dice import Dice
from compiler.rendering.materials import Material, anything, black, metal, painted, signal, white
from compiler.rendering.relief import Relief, square


def picture(pen: Relief, dice: Dice) -> None:
    width_mm, height_mm, rim_mm = dice.between(70, 200), dice.between(70, 200), dice.between(8, 30)
    pen.put((width_mm, height_mm, 0), 14, anything(dice), bevel_mm=2)
    pen.put((width_mm - rim_mm, height_mm - rim_mm, 0), 9, white(dice))
    width_mm, height_mm = (width_mm - rim_mm) * 0.7, (height_mm - rim_mm) * 0.7
    pen.put((width_mm, height_mm, 0), 9, painted(dice))
    for _ in range(dice.whole(3, 9)):
        at = pen.at(dice.about(0, width_mm / 6), dice.about(0, height_mm / 6), dice.between(0, 180))
        at.put((dice.between(5, width_mm / 2), dice.between(3, height_mm / 2), 9), 9, anything(dice))


def frames(pen: Relief, dice: Dice) -> None:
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


def sign(pen: Relief, dice: Dice) -> None:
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


def lettering(pen: Relief, dice: Dice) -> None:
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


def panes(pen: Relief, dice: Dice) -> None:
    """A distant window, or a small panelled door."""
    frame, glass = dice.pick(white, anything)(dice), dice.pick(black, metal, painted)(dice)
    columns, rows = dice.whole(1, 3), dice.whole(2, 3)
    width_mm, height_mm, bar_mm = dice.between(22, 65), dice.between(30, 70), dice.between(3, 9)
    pen.put((columns * width_mm + bar_mm, rows * height_mm + bar_mm, 0), 2, frame)
    for column in range(columns):
        for row in range(rows):
            at = pen.at((column - (columns - 1) / 2) * width_mm, (row - (rows - 1) / 2) * height_mm)
            at.put((width_mm - bar_mm, height_mm - bar_mm, 0), 0, glass.times(dice.between(0.4, 1)))


def border(pen: Relief, dice: Dice) -> None:
    """A row of small glazed tiles."""
    pen, side_mm, glaze = (
        pen.at(0, 0, dice.pick(0, 0, 90)),
        dice.between(38, 75),
        dice.pick(signal, painted, black)(dice),
    )
    pen.put((280, side_mm + 8, 0), 0.5, white(dice).times(dice.between(0.4, 1)))
    for place in range(dice.pick(-4, -4, -1, 0), 5):
        pen.at(place * (side_mm + 4), 0).put(
            square(side_mm), 2, glaze.times(dice.between(0.7, 1.2)), bevel_mm=3
        )
