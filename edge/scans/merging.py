"""A device that several registered stations saw is one device."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from protocol.detections import Detection, Detections
from protocol.wall import Wall

SAME_DEVICE_M = 0.04
"""Less than the closest gangs lie apart."""
SAME_FACING = 0.7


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
    cubes: dict[object, list[tuple[int, NDArray[np.float64], NDArray[np.float64]]]] = defaultdict(list)
    for number, (wall, detection) in enumerate(sightings):
        if not (wall.room and wall.place and wall.room.frame):
            continue
        position_m = np.array(wall.locate(detection.x_px, detection.y_px).position_m)
        facing = wall.room.pose.matrix @ wall.place.normal
        x, y, z = (position_m // SAME_DEVICE_M).tolist()
        for dx, dy, dz in product((-1, 0, 1), repeat=3):
            for other, other_m, other_facing in cubes.get((wall.room.frame, x + dx, y + dy, z + dz), ()):
                gap_m = float(np.linalg.norm(position_m - other_m))
                if gap_m < SAME_DEVICE_M and facing @ other_facing > SAME_FACING:
                    yield gap_m, other, number
        cubes[wall.room.frame, x, y, z].append((number, position_m, facing))
