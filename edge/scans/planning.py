"""How finely a scanner would see the walls of an empty, rectangular room."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from edge.scans.resolution import COARSEST_MM, points_per_cm2, spacing_mm
from edge.scans.sphere import Doubles
from protocol.wall import Pixels

Spot = tuple[float, float]
"""Metres from the room's south-west corner: east, north."""

LOWEST_RAD = math.radians(-60)
MAX_STATIONS = 24
PICTURE_PX = 900
MARGIN_PX = 40
UNSEEN_BGR, COARSE_BGR = (90, 90, 90), (50, 50, 220)


class WallForecast(NamedTuple):
    """Rows × columns as seen from inside, edges included, each from the station that sees it best."""

    name: str
    width_m: float
    spacings_mm: Doubles
    """Infinite in the cone under a scanner."""
    points_per_cm2: Doubles

    @property
    def untrusted(self) -> float:
        return float((self.spacings_mm > COARSEST_MM).mean())


@dataclass(frozen=True)
class Plan:
    length_m: float
    width_m: float
    height_m: float
    step_rad: float
    scanner_height_m: float

    def forecast(self, spots: Sequence[Spot], samples: int = 101) -> list[WallForecast]:
        corners = np.array([(0, self.width_m), (self.length_m, self.width_m), (self.length_m, 0), (0, 0)])
        walls = zip(("north", "east", "south", "west"), corners, np.roll(corners, -1, axis=0), strict=True)
        return [self._wall(*wall, np.array(spots), samples) for wall in walls]

    def best_spots(self, enough: float) -> list[Spot]:
        """The fewest in an even grid that leave at most the share `enough` of any wall untrusted."""
        layouts = [(a, b) for a, b in product(range(1, MAX_STATIONS + 1), repeat=2) if a * b <= MAX_STATIONS]

        def cost(spots: list[Spot]) -> tuple[float, int, float]:
            worst = max(wall.untrusted for wall in self.forecast(spots, 41))
            return max(round(worst, 2), enough), len(spots), worst

        return min((list(self._grid(*layout)) for layout in layouts), key=cost)

    def _grid(self, columns: int, rows: int) -> Iterator[Spot]:
        for column, row in product(range(columns), range(rows)):
            if column in (0, columns - 1) or row in (0, rows - 1):
                yield (column + 0.5) / columns * self.length_m, (row + 0.5) / rows * self.width_m

    def _wall(self, name: str, start: Doubles, end: Doubles, spots: Doubles, samples: int) -> WallForecast:
        width_m = math.dist(start, end)
        right = (end - start) / width_m
        distance_m = ((spots - start) @ (right[1], -right[0]))[:, None, None]
        along_m = np.linspace(0, width_m, samples) - ((spots - start) @ right)[:, None, None]
        above_m = np.linspace(self.height_m, 0, samples)[:, None] - self.scanner_height_m
        seen = np.arctan2(above_m, np.hypot(distance_m, along_m)) >= LOWEST_RAD
        where = distance_m, along_m, above_m, self.step_rad
        spacings_mm = np.where(seen, spacing_mm(*where), math.inf).min(axis=0)
        return WallForecast(name, width_m, spacings_mm, (seen * points_per_cm2(*where)).max(axis=0))


def draw_plan(plan: Plan, spots: Sequence[Spot]) -> Pixels:
    """The floor, with the four walls folded out round it."""
    scale = PICTURE_PX / (max(plan.length_m, plan.width_m) + 2 * plan.height_m)
    length, width, height = (max(round(m * scale), 1) for m in (plan.length_m, plan.width_m, plan.height_m))
    picture = np.full(
        (width + 2 * height + 3 * MARGIN_PX, max(length + 2 * height + 2 * MARGIN_PX, 640), 3), 255, np.uint8
    )
    inner = MARGIN_PX + height
    corners = (inner, MARGIN_PX), (inner + length, inner), (inner, inner + width), (MARGIN_PX, inner)
    for turn, (wall, (left, top)) in enumerate(zip(plan.forecast(spots, 400), corners, strict=True)):
        colours = cv2.resize(_colours(wall.spacings_mm), (width if turn % 2 else length, height))
        folded = np.rot90(colours, -turn)
        picture[top : top + folded.shape[0], left : left + folded.shape[1]] = folded
        _write(picture, wall.name, left + 6, top + 18, (255, 255, 255))
    for east_m, north_m in spots:
        x, y = inner + round(east_m * scale), inner + width - round(north_m * scale)
        cv2.circle(picture, (x, y), 7, (0, 0, 0), cv2.FILLED, cv2.LINE_AA)
        _write(picture, f"{east_m:.1f}, {north_m:.1f}", x - 28, y + 26)
    top = len(picture) - MARGIN_PX - 10
    picture[top : top + 16, MARGIN_PX : MARGIN_PX + 300] = _colours(
        np.linspace(0, 1.25 * COARSEST_MM, 300)[None]
    )
    _write(picture, "0", MARGIN_PX, top + 34)
    _write(
        picture,
        f"{COARSEST_MM:g} mm between points; red is too coarse, grey unseen",
        MARGIN_PX + 236,
        top + 34,
    )
    return picture


def _colours(spacings_mm: Doubles) -> Pixels:
    levels = (255 * (1 - np.minimum(spacings_mm / COARSEST_MM, 1))).astype(np.uint8)
    colours = np.asarray(cv2.applyColorMap(levels, cv2.COLORMAP_VIRIDIS))
    colours[spacings_mm > COARSEST_MM] = COARSE_BGR
    colours[np.isinf(spacings_mm)] = UNSEEN_BGR
    return colours


def _write(picture: Pixels, text: str, x: int, y: int, bgr: tuple[int, int, int] = (0, 0, 0)) -> None:
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, bgr, 1, cv2.LINE_AA)
