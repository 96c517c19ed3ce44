"""What a station saw of one wall: its openings, what was in the way, and what stands proud of it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edge.arrays import Floats, Mask
from edge.scans.clutter import Clutter
from edge.scans.face import Face
from edge.scans.masks import components, morphed, painted, rectangles
from edge.scans.resolution import COARSEST_MM, spacing_mm
from edge.scans.sphere import Doubles, angles
from edge.scans.station import Station
from protocol.limits import MAX_ZONES
from protocol.room import Relief, Zone, ZoneKind
from protocol.wall import Rect

CELL_MM = 10
ZONE_CELL_MM = 50
WELL_IN_FRONT_M = 0.12
"""Trunking with a plug in it stays under this."""
RECESSED_M = 0.03
MIN_OPENING_MM = 350
MULLION_CELLS = 13
DOOR_SILL_MM = 200
AGAINST_WALL_M = 0.75
MIN_RELIEF_M = 0.006


class Sight(NamedTuple):
    searchable: Mask
    """In cells of `CELL_MM`."""
    openings: tuple[Zone, ...]
    unseen: tuple[Zone, ...]
    reliefs: tuple[Relief, ...]


def sight_of(face: Face, station: Station, others: Sequence[Face], clutter: Clutter) -> Sight:
    cell_m = CELL_MM / 1000
    if station.depth:
        proud_m = face.proud_m(station.depth.hits_m(lattice_m := face.lattice(cell_m)))
        looked_at = angles(lattice_m)[1] > station.depth.lowest_rad
        openings = tuple(_openings((proud_m < -RECESSED_M) | (np.isnan(proud_m) & looked_at)))
        blocked = morphed(~(np.abs(proud_m) <= WELL_IN_FRONT_M), cv2.MORPH_OPEN, 3)
        reliefs = tuple(sorted(_reliefs(proud_m), key=lambda relief: Rect(*relief[1:]).area_px)[:MAX_ZONES])
    else:
        line_m = face.at((np.arange(face.shape(cell_m)[1]) + 0.5) * cell_m)
        behind = np.any([other.blocks(line_m) for other in others], axis=0)
        openings, blocked, reliefs = face.openings, np.broadcast_to(behind, face.shape(cell_m)), ()
    searchable = ~(blocked | painted(openings, blocked.shape, CELL_MM))
    cell_mm = ZONE_CELL_MM
    while len(unseen := tuple(_unseen(face, station, clutter, searchable, openings, cell_mm))) > MAX_ZONES:
        cell_mm *= 2
    return Sight(searchable, openings[:MAX_ZONES], unseen, reliefs)


def spacing_on(face: Face, points_m: Doubles, step_rad: Doubles | float) -> Doubles:
    """In millimetres, at points on the face that are given from the scanner."""
    return spacing_mm(
        np.abs(points_m @ face.normal) + 1e-6, points_m @ face.right, points_m @ face.down, step_rad
    )


def _openings(through: Mask) -> Iterator[Zone]:
    panes = morphed(morphed(through, cv2.MORPH_OPEN, 9), cv2.MORPH_CLOSE, MULLION_CELLS)
    for box, _ in components(panes):
        if min(box.width, box.height) * CELL_MM >= MIN_OPENING_MM:
            is_door = (len(through) - box.bottom) * CELL_MM < DOOR_SILL_MM
            box = box._replace(bottom=len(through)) if is_door else box
            yield Zone("door" if is_door else "window", *(CELL_MM * edge for edge in box))


def _reliefs(proud_m: Floats) -> Iterator[Relief]:
    """The flat fronts of boxes, plates and trunking."""
    smooth_m = cv2.medianBlur(np.nan_to_num(proud_m), 3)
    even = cv2.morphologyEx(smooth_m, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) < MIN_RELIEF_M
    fronts = morphed(even & (smooth_m > MIN_RELIEF_M) & (smooth_m <= WELL_IN_FRONT_M), cv2.MORPH_OPEN, 3)
    for box, own in components(fronts):
        parts = [Rect(0, 0, box.width, box.height)] if own.mean() > 0.6 else rectangles(own)
        for part in (part for part in parts if min(part.width, part.height) >= 3):
            proud_mm = round(1000 * float(np.median(smooth_m[box.slices][part.slices][own[part.slices]])))
            edges = np.add(part, (box.left - 1, box.top - 1, box.left + 1, box.top + 1)) * CELL_MM
            yield Relief(proud_mm, *edges.tolist())


def _unseen(
    face: Face, station: Station, clutter: Clutter, searchable: Mask, openings: Sequence[Zone], cell_mm: int
) -> Iterator[Zone]:
    lattice_m = face.lattice(cell_mm / 1000)
    points_m, shape = np.moveaxis(lattice_m, 0, 2).astype(float), face.shape(cell_mm / 1000)
    steps_rad = np.full(shape, math.inf)
    for camera in reversed(station.cameras):
        step_rad: Doubles | float = camera.step_rad
        if station.depth and camera is station.point_colours:
            step_rad = np.maximum(step_rad, station.depth.steps_rad.take(station.depth.cells(lattice_m)))
        steps_rad = np.where(camera.colours(lattice_m)[1], step_rad, steps_rad)
    wall = ~painted(openings, shape, cell_mm)
    judged = searchable | painted(openings, searchable.shape, CELL_MM)
    share = cv2.resize(judged.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA)
    missed = wall & ((share < 0.5) | np.isinf(steps_rad))
    ahead_m = np.multiply.outer(np.arange(0.1, AGAINST_WALL_M, 0.1), face.normal)
    covered = np.zeros(shape, bool)
    covered[missed] = clutter.holds(points_m[missed][:, None] + ahead_m).any(axis=1)
    coarse = wall & ~missed & (spacing_on(face, points_m, steps_rad) > COARSEST_MM)
    kinds: dict[ZoneKind, Mask] = {"covered": covered, "hidden": missed & ~covered, "coarse": coarse}
    size_mm = [round(1000 * face.width_m), round(1000 * face.height_m)] * 2
    for kind, mask in kinds.items():
        for rect in rectangles(mask):
            yield Zone(kind, *np.minimum(np.multiply(rect, cell_mm), size_mm).tolist())
