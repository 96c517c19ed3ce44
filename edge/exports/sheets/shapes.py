"""The parts of a drawing. Millimetres, with y upward."""

from enum import Enum
from typing import NamedTuple, TypeAlias

from edge.review.building import Device, ReviewedWall

Point: TypeAlias = tuple[float, float]

TEXT_MM = 50
SYMBOL_MM = 32
"""A radius that keeps the gangs of a frame apart."""


class Layer(Enum):
    """Each with its name in the DXF, its AutoCAD colour and its meaning."""

    WALL = "A-WALL", 7, "Wall faces"
    DOOR = "A-DOOR", 8, "Doors"
    WINDOW = "A-GLAZ", 140, "Windows"
    TEXT = "A-ANNO-TEXT", 7, "Names and notes"
    DIMENSION = "A-ANNO-DIMS", 8, "Dimensions"
    SOCKET = "E-POWR-WALL", 1, "Socket"
    SWITCH = "E-LITE-SWCH", 5, "Switch"
    OTHER = "E-AUXL", 6, "Other device"
    MARK = "E-ANNO-IDEN", 7, "Device numbers"
    CHECK = "E-CHCK", 30, "Check this: a candidate, not counted"
    UNSEEN = "E-UNSN", 253, "Not seen, or not well enough"
    CABLE = "E-CABL-ESTM", 94, "Estimated cable route"

    def __init__(self, code: str, colour: int, meaning: str) -> None:
        self.code, self.colour, self.meaning = code, colour, meaning


class Path(NamedTuple):
    layer: Layer
    points: list[Point]
    closed: bool = False


class Text(NamedTuple):
    text: str
    at: Point
    """The start of its baseline, or its middle if it is `centred`."""
    height_mm: float = TEXT_MM
    centred: bool = False
    layer: Layer = Layer.TEXT
    turn_deg: float = 0


class Symbol(NamedTuple):
    wall: ReviewedWall
    device: Device
    at: Point
    facing_deg: float | None = None
    """In a plan, the direction into the room. None in an elevation."""
    z_mm: float = 0

    @property
    def layer(self) -> Layer:
        if not self.device.counts:
            return Layer.CHECK
        return {"socket": Layer.SOCKET, "switch": Layer.SWITCH}.get(self.device.label, Layer.OTHER)


class Dimension(NamedTuple):
    start: Point
    end: Point
    upright: bool
    line_mm: float
    """The x of an upright dimension's line, or the y of a level one's."""

    @property
    def length_mm(self) -> float:
        return abs(self.end[self.upright] - self.start[self.upright])


Shape: TypeAlias = Path | Text | Symbol | Dimension


def rectangle(layer: Layer, left: float, low: float, right: float, high: float) -> Path:
    return Path(layer, [(left, low), (right, low), (right, high), (left, high)], closed=True)


def bounds(shapes: list[Shape]) -> tuple[float, float, float, float]:
    """Left, low, right and high, roughly."""
    points: list[Point] = []
    for shape in shapes:
        match shape:
            case Path():
                points += shape.points
            case Dimension(start, end, upright, line_mm):
                points += [start, end, (line_mm, end[1]) if upright else (end[0], line_mm)]
            case _:
                points.append(shape.at)
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
