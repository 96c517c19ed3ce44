"""How far what was found lies from a scene's truth."""

import math
from typing import NamedTuple

import numpy as np

from edge.scans.rooms import read_rooms
from tests.scans.scenery import Device


class WallError(NamedTuple):
    offset_mm: float
    """From the true plane, at the worst corner."""
    angle_deg: float
    ends_mm: float


def only_room(path, **options):
    (room,) = read_rooms(path, **options)
    if isinstance(room, Exception):
        raise room
    return room


def wall_errors(scene, walls, pose, min_width=0.5):
    """For each true wall that faces the scanner, the error of the nearest wall found."""
    errors = []
    for true in scene.walls:
        if true.width > min_width and (pose.translation_m - true.corner) @ true.normal > 0:
            errors.append(min((_error(true, wall, pose) for wall in walls), key=lambda error: error.ends_mm))
    return errors


def _error(true, wall, pose):
    width, height = wall.size_mm
    corners = pose.apply(wall.place.on_wall_m([0, width, 0, width], [0, 0, height, height])) - true.corner
    facing = pose.matrix @ wall.place.normal @ true.normal / np.linalg.norm(wall.place.normal)
    ends = np.linalg.norm(
        corners + true.corner - [true.at(x, y) for y in (0, true.height) for x in (0, true.width)], axis=1
    )
    return WallError(
        1000 * np.abs(corners @ true.normal).max(), math.degrees(math.acos(min(facing, 1))), 1000 * ends.max()
    )


def positions(results):
    return [
        Device(d.label, np.array(wall.locate(d.x_px, d.y_px).position_m))
        for wall, found in results
        for d in found.devices
    ]


def device_errors_mm(truths, found):
    """For each true device, the distance to the nearest one found."""
    return np.array(
        [
            min((1000 * np.linalg.norm(t.position - f.position) for f in found), default=math.inf)
            for t in truths
        ]
    )
