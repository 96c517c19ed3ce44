"""Whole walls with plain, clear devices, for the demo and for checks."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from compiler.datasets.labelled import LabelledWall
from compiler.rendering import fittings, plates, sockets, switches
from compiler.rendering.camera import to_pixels
from compiler.rendering.dice import Dice
from compiler.rendering.lighting import Lighting
from compiler.rendering.materials import neutral
from compiler.rendering.mounting import mount
from compiler.rendering.plates import FITTING, SOCKET, SWITCH
from compiler.rendering.relief import square
from compiler.rendering.surfaces import clouds
from protocol.wall import Wall

_LAYOUT = plates.Layout(
    plate=square(81, 3),
    pitch_mm=71,
    face=square(55, 2),
    faces={SOCKET: {sockets.schuko: 1}, SWITCH: {switches.rocker: 1}, FITTING: {fittings.data_outlet: 1}},
)
_DAYLIGHT = Lighting(-1.1, 0.8, 0.4, 2, 0.7, 0.1, -0.15, 15, 1, 0.1, 0.1)
_ROOM_HEIGHT_MM = 2500
_PAINT = 0.7, 0.74, 0.77


class Frame(NamedTuple):
    """A frame of gangs 71 mm apart. Its centre is given from the wall's top left corner."""

    x_mm: float
    y_mm: float
    labels: Sequence[str]
    vertical: bool = False


class Panel(NamedTuple):
    """A door, a window or a picture, as a framed rectangle."""

    left_mm: float
    top_mm: float
    right_mm: float
    bottom_mm: float
    colour: tuple[float, float, float]


def render_wall(
    seed: int,
    width_mm: float,
    height_mm: float,
    frames: Sequence[Frame] = (),
    mm_per_px: float = 2,
    *,
    name: str = "rendered",
    panels: Sequence[Panel] = (),
) -> LabelledWall:
    """A painted wall that starts at the floor."""
    dice = Dice(np.random.default_rng(seed))
    width_px, height_px = round(width_mm / mm_per_px), round(height_mm / mm_per_px)
    shade = 1 + clouds(dice, width_px, height_px, 3) * 0.025 + dice.noise(height_px, width_px) * 0.004
    surface = np.asarray(cv2.merge([shade * level for level in _PAINT]))
    for panel in panels:
        left, top, right, bottom = (round(mm / mm_per_px) for mm in panel[:4])
        cv2.rectangle(surface, (left, top), (right, bottom), panel.colour, cv2.FILLED)
        cv2.rectangle(surface, (left, top), (right, bottom), (0.92, 0.93, 0.93), round(50 / mm_per_px))
    to_px, glow = (
        np.eye(2, dtype=np.float32) / np.float32(mm_per_px),
        np.ones(3, np.float32) * np.float32(0.95),
    )
    marks = []
    for frame in frames:
        fixture = plates.draw_plate(
            _LAYOUT, frame.labels, dice, vertical=frame.vertical, finish=lambda _: neutral(0.85, 0.02, 0.2)
        )
        marks += mount(
            surface, fixture, (frame.x_mm / mm_per_px, frame.y_mm / mm_per_px), to_px, _DAYLIGHT, glow
        )
    pixels = to_pixels(np.asarray(cv2.GaussianBlur(surface, (0, 0), 1 / mm_per_px)))
    return LabelledWall(Wall(name, width_px, height_px, mm_per_px, bottom_mm=0.0), pixels, marks)


def render_room(seed: int = 0) -> list[LabelledWall]:
    """A living room of 5 × 4 m with a door, a window, 13 sockets and 4 switches."""
    low_mm, hand_mm = _ROOM_HEIGHT_MM - 300, _ROOM_HEIGHT_MM - 1050
    door = Panel(600, 450, 1500, _ROOM_HEIGHT_MM + 50, (0.25, 0.42, 0.6))
    window = Panel(1200, 400, 2800, 1600, (0.95, 0.8, 0.6))
    picture = Panel(1900, 700, 3100, 1400, (0.3, 0.3, 0.65))
    walls = {
        "north": (5000, door, [Frame(1700, hand_mm, [SWITCH] * 2, True), Frame(3900, low_mm, [SOCKET] * 3)]),
        "east": (4000, window, [Frame(500, low_mm, [SOCKET] * 2), Frame(3200, hand_mm, [SWITCH])]),
        "south": (5000, picture, [Frame(2500, low_mm, [SOCKET] * 5), Frame(4500, low_mm, [SOCKET])]),
        "west": (4000, door, [Frame(1750, hand_mm, [SWITCH, SOCKET]), Frame(3300, low_mm, [SOCKET])]),
    }
    return [
        render_wall(seed + turn, width_mm, _ROOM_HEIGHT_MM, frames, name=name, panels=[panel])
        for turn, (name, (width_mm, panel, frames)) in enumerate(walls.items())
    ]
