"""Where walls stand in plan, and which of them meet."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np

from edge.arrays import Points
from edge.review.building import Building, Device, ReviewedRoom, ReviewedWall

BARE_GAP_MM = 1000
CORNER_GAP_MM = 300
"""Walls whose ends are further apart do not meet."""


class Footing(NamedTuple):
    """A wall in its scan's frame, in millimetres."""

    wall: ReviewedWall
    start_mm: Points
    """On the floor, under the left edge as seen from the room."""
    right: Points
    """Level, and of length 1."""

    @property
    def inward(self) -> Points:
        return np.array([self.right[1], -self.right[0], 0.0])

    @property
    def end_mm(self) -> Points:
        return self.at(self.wall.width_mm)

    def at(self, along_mm: float, height_mm: float = 0.0, proud_mm: float = 0.0) -> Points:
        return self.start_mm + along_mm * self.right + proud_mm * self.inward + (0, 0, height_mm)

    def of(self, device: Device) -> Points:
        if device.position_m:
            return np.multiply(device.position_m, 1000)
        return self.at(device.along_mm, self.wall.level_mm(device))


def footings(building: Building) -> dict[ReviewedRoom, list[Footing]]:
    """Of each room's walls. Bare textures stand side by side along the x axis."""
    result, next_mm = {}, 0.0
    for room in building.rooms:
        if room.station:
            result[room] = [_placed(wall) for wall in room.walls]
            continue
        result[room] = []
        for wall in room.walls:
            result[room].append(Footing(wall, np.array([next_mm, 0, 0]), np.array([1.0, 0, 0])))
            next_mm += wall.width_mm + BARE_GAP_MM
    return result


def corners(walls: list[Footing]) -> Iterator[tuple[Footing, Footing, float]]:
    """Pairs in which the first wall ends where the second starts, and the gap between them."""
    placed = [each for each in walls if each.wall.wall.place]
    ends = {id(each): each.end_mm for each in placed}
    gaps = [(float(np.hypot(*(ends[id(a)] - b.start_mm)[:2])), a, b) for a, b in permutations(placed, 2)]
    ended, started = set(), set()
    for gap_mm, first, second in sorted(gaps, key=lambda pair: pair[0]):
        if gap_mm < CORNER_GAP_MM and first.wall not in ended and second.wall not in started:
            ended.add(first.wall)
            started.add(second.wall)
            yield first, second, gap_mm


def perimeter(walls: list[Footing]) -> list[Footing]:
    """Clockwise from the widest wall to the nearest, until that is the widest again. No pillar is in it."""
    ring = [max(walls, key=lambda each: each.wall.width_mm)]
    while True:
        taken, end_mm = {each.wall for each in ring[1:]}, ring[-1].end_mm
        free = [each for each in walls if each.wall not in taken]
        following = free[np.argmin([np.hypot(*(each.start_mm - end_mm)[:2]) for each in free])]
        if following is ring[0]:
            return ring
        ring.append(following)


def outline_mm(walls: list[Footing]) -> Points:
    """The corners in plan of a `perimeter`. Where a wall is missing, it goes straight to the next."""
    points = np.array([end[:2] for each in walls for end in (each.start_mm, each.end_mm)])
    return points[np.hypot(*(points - np.roll(points, 1, axis=0)).T) > 20]


def _placed(reviewed: ReviewedWall) -> Footing:
    wall = reviewed.wall
    assert wall.room and wall.place
    lower_m = wall.place.on_wall_m([0, reviewed.width_mm], wall.size_mm[1])
    start_mm, end_mm = 1000 * wall.room.pose.apply(lower_m)
    right = (end_mm - start_mm) * (1, 1, 0)
    return Footing(reviewed, start_mm - (0, 0, reviewed.low_mm), right / np.linalg.norm(right))
