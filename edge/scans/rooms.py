"""From a scan's file to its rooms, each with walls that are ready to be projected."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.progress import Progress, silent
from edge.scans.clutter import Clutter
from edge.scans.errors import ScanError
from edge.scans.face import Face
from edge.scans.finding.outline import find_walls, in_this_room
from edge.scans.projection import ScannedWall
from edge.scans.reading import orthogen, stations
from edge.scans.reading.files import FARO, ORTHOGEN
from edge.scans.sight import sight_of
from edge.scans.sphere import UP, Doubles
from edge.scans.standpoint import best_standpoint
from edge.scans.station import Station
from protocol.errors import WallscanError, printable
from protocol.limits import MAX_NAME_CHARS, check_wall
from protocol.room import Place, Room, Vector
from protocol.wall import Wall

MM_PER_PX = 2.0
"""A little finer than the detector looks."""
REGISTERED = "registered"
"""The frame of all scans that the user declares to be registered."""
CLUTTER_COLUMNS = 800


class ScannedRoom(NamedTuple):
    room: Room
    walls: list[ScannedWall]
    notes: Sequence[str]


def read_rooms(
    path: Path, *, registered: bool = False, mm_per_px: float = MM_PER_PX, progress: Progress = silent
) -> Iterator[ScannedRoom | ScanError]:
    """One for each scan in the file, read only when it is asked for. A bad scan costs no other its room."""
    try:
        readers = _readers(path, progress)
    except Exception as error:
        yield ScanError(path, path.stem, _reason(error))
        return
    for name, read in readers:
        try:
            yield _room_of(replace(read(), frame=REGISTERED) if registered else read(), mm_per_px)
        except Exception as error:
            yield ScanError(path, name, _reason(error))


def _reason(error: Exception) -> str:
    """Whatever an odd file leads to, the day's other scans must still be read."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, WallscanError) else f"it could not be read ({error!r})"


def _readers(path: Path, progress: Progress) -> list[tuple[str, Callable[[], Station]]]:
    if path.suffix.lower() == FARO:
        raise WallscanError("this is Faro's own format: wallscan takes an E57 export from SCENE")
    if path.suffix.lower() == ORTHOGEN:
        return [
            (name, partial(orthogen.read_station, path, n))
            for n, name in enumerate(orthogen.scan_names(path))
        ]
    names = enumerate(stations.scan_names(path))
    return [(name, partial(stations.read_station, path, n, name, progress)) for n, name in names]


def _room_of(station: Station, mm_per_px: float) -> ScannedRoom:
    up, points_m = UP @ station.pose.matrix, np.empty((0, 3))
    if station.depth:
        faces, (up, _, ceiling_m) = find_walls(station.depth, up)
        stride = max(station.depth.points_m.shape[1] // CLUTTER_COLUMNS, 1)
        points_m = station.depth.points_m[:, ::stride, ::stride].reshape(3, -1).T.astype(float)
        points_m, has_ceiling = points_m[points_m.any(axis=1)], ceiling_m is not None
    else:
        faces = list(compress(station.faces, in_this_room(station.faces)))
        has_ceiling = True
    if not faces:
        raise WallscanError(
            "the scan has no walls: it shows nothing flat that stands from a floor to a ceiling"
        )
    clutter, step_rad = Clutter(points_m, faces, up), station.cameras[0].step_rad
    sights = [sight_of(face, station, faces, clutter) for face in faces]
    stand_m = best_standpoint(faces, [sight.unseen for sight in sights], clutter, step_rad)
    room = Room(
        printable(station.name)[: MAX_NAME_CHARS // 2],
        station.scan,
        len(faces),
        station.pose,
        station.frame,
        stand_m,
    )
    walls = []
    for face, (searchable, openings, unseen, reliefs) in zip(faces, sights, strict=True):
        axes = map(_vector, (face.corner_m, face.right, face.down))
        place = Place(next(axes), next(axes), next(axes), round(math.degrees(step_rad), 4), reliefs)
        wall = replace(
            _bare_wall(room, face, mm_per_px, has_ceiling),
            room=room,
            place=place,
            openings=openings,
            unseen=unseen,
        )
        check_wall(wall)
        walls.append(ScannedWall(wall, face, station.cameras, searchable))
    return ScannedRoom(room, walls, station.notes)


def _bare_wall(room: Room, face: Face, mm_per_px: float, has_ceiling: bool) -> Wall:
    height_px, width_px = face.shape(mm_per_px / 1000)
    wall = Wall(f"{room.name} {face.label}", width_px, height_px, mm_per_px)
    if not face.on_floor:
        return wall
    height_mm = round(1000 * face.height_m, 1)
    bottom_mm = round(height_mm - height_px * mm_per_px, 1) + 0.0
    return replace(wall, bottom_mm=bottom_mm, ceiling_mm=height_mm if has_ceiling else None)


def _vector(values: Doubles) -> Vector:
    x, y, z = values.round(6).tolist()
    return x, y, z
