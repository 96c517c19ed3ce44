"""A device that several registered stations saw is one device."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from protocol.detections import Detection, Detections
from protocol.room import Vector
from protocol.wall import Wall

SAME_DEVICE_M = 0.04
"""Less than the closest gangs lie apart."""
SAME_FACING = 0.7
CUBE_M = 0.25
"""Sightings are filed in cubes, of which at most two a side lie within `SAME_DEVICE_M` of a spot."""


class Sighting(NamedTuple):
    wall: Wall
    detection: Detection


def same_devices(results: Iterable[tuple[Wall, Detections]]) -> list[list[Sighting]]:
    """For each device its sightings, in the order given, and at most one from each station."""
    sightings = [Sighting(wall, detection) for wall, detections in results for detection in detections]
    groups = {number: [number] for number in range(len(sightings))}
    for _, first, second in sorted(_close_pairs(sightings)):
        united = sorted(groups[first] + groups[second])
        rooms = (sightings[number].wall.room for number in united)
        if len({room.scan for room in rooms if room}) == len(united):
            groups |= dict.fromkeys(united, united)
    return [[sightings[member] for member in group] for number, group in groups.items() if group[0] == number]


def merged(results: Iterable[tuple[Wall, Detections]]) -> list[tuple[Wall, Detections]]:
    """The same walls, with each device only on the one that shows it best.

    A scan that came twice counts once, and as registered if it ever was.
    """
    distinct: dict[object, tuple[Wall, Detections]] = {}
    for number, (wall, detections) in enumerate(results):
        key = (wall.room.scan, wall.label) if wall.room else number
        if key not in distinct or (wall.room and wall.room.frame):
            distinct[key] = wall, detections
    results, kept = list(distinct.values()), defaultdict(set)
    for sightings in same_devices(results):
        wall, detection = max(sightings, key=lambda sighting: sighting.detection.score)
        kept[id(wall)].add(detection)
    return [(wall, Detections.of(row for row in found if row in kept[id(wall)])) for wall, found in results]


def _close_pairs(sightings: list[Sighting]) -> Iterable[tuple[float, int, int]]:
    """Their distance and their numbers. The two faces of a thin partition differ in facing."""
    cubes: dict[object, list[tuple[int, Vector, Vector]]] = defaultdict(list)
    for number, (wall, detection) in enumerate(sightings):
        if not (wall.room and wall.room.frame):
            continue
        position_m, facing = _in_frame(wall, detection.x_px, detection.y_px)
        reaches = ({(m - SAME_DEVICE_M) // CUBE_M, (m + SAME_DEVICE_M) // CUBE_M} for m in position_m)
        for cube in product([wall.room.frame], *reaches):
            for other, other_m, other_facing in cubes.get(cube, ()):
                gap_m = math.dist(position_m, other_m)
                if gap_m < SAME_DEVICE_M and np.dot(facing, other_facing) > SAME_FACING:
                    yield gap_m, other, number
        cubes[wall.room.frame, *(m // CUBE_M for m in position_m)].append((number, position_m, facing))


@lru_cache(maxsize=2**14)
def _in_frame(wall: Wall, x_px: float, y_px: float) -> tuple[Vector, Vector]:
    """A spot's place and facing. Cached, since the dashboard merges anew each time that it draws."""
    position_m = wall.locate(x_px, y_px).position_m
    assert wall.room and wall.place and position_m
    x, y, z = (wall.room.pose.matrix @ wall.place.normal).tolist()
    return position_m, (x, y, z)
