"""The walls of the room in which the scanner stood."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from edge.scans.depth import Depth
from edge.scans.face import Face
from edge.scans.finding.corners import MAX_BREAST_M, cornered
from edge.scans.finding.planes import Plane, refined, upright_planes, upright_sample
from edge.scans.finding.stretches import CELL_M, Columns, columns_of
from edge.scans.finding.surfaces import Storey, Surfaces, storey_of, surfaces_of
from edge.scans.sphere import Doubles, unit

MIN_HEIGHT_M = 1.5
MIN_WIDTH_M = 0.2
MIN_DISTANCE_M = 0.15
MARGIN_M = 0.4
MAX_GRAZING = math.tan(math.radians(81))
SAME_WALL = math.cos(math.radians(4))
MAX_CELL_RAD = math.radians(2)
"""In a sparser cloud, any few points make a plane."""


class _Stretch(NamedTuple):
    """Columns `start` to `end` of one plane."""

    whole: Face
    columns: Columns
    start: int
    end: int

    @property
    def face(self) -> Face:
        return self.whole.part(self.start * CELL_M, self.end * CELL_M)


def find_walls(depth: Depth, posed_up: Doubles) -> tuple[list[Face], Storey]:
    """Clockwise, from the one that the scanner's x axis meets."""
    surfaces = surfaces_of(depth)
    storey = storey_of(surfaces, posed_up)
    sample = upright_sample(surfaces, storey.up)
    if not len(sample.points_m) or depth.cell_rad > MAX_CELL_RAD:
        return [], storey
    low_m, high_m = np.quantile(sample.points_m @ storey.up, (0.001, 0.999))
    span_m = storey.floor_m or low_m, storey.ceiling_m or high_m
    if span_m[1] - span_m[0] < MIN_HEIGHT_M:
        return [], storey
    stretches = []
    for plane, points_m in upright_planes(sample, storey.up):
        if plane.distance_m > MIN_DISTANCE_M:
            whole = _face(plane, points_m, storey, span_m, MARGIN_M)
            columns = columns_of(whole, depth)
            stretches += [_Stretch(whole, columns, *ends) for ends in columns.stretches]
    stretches = _distinct([stretch for stretch in stretches if not _edge_on(stretch.face)])
    stretches = list(compress(stretches, in_this_room([stretch.face for stretch in stretches], 0.4)))
    faces = [_refitted(face, sample, storey, span_m) for face in _joined(stretches)]
    faces = list(cornered([face for face in faces if face.width_m >= MIN_WIDTH_M], depth))
    faces.sort(key=lambda face: -math.atan2(*face.at(face.width_m)[1::-1]) % math.tau)
    return [replace(face, label=f"wall {number}") for number, face in enumerate(faces, 1)], storey


def _face(
    plane: Plane, points_m: Doubles, storey: Storey, span_m: tuple[float, float], margin_m: float
) -> Face:
    """As wide as the points, from floor to ceiling."""
    right = unit(np.cross(storey.up, plane.normal))
    down = np.cross(right, plane.normal)
    along_m, foot_m = points_m @ right, -plane.distance_m * plane.normal
    start_m, end_m = along_m.min() - margin_m, along_m.max() + margin_m
    corner_m = foot_m + start_m * right + (span_m[1] - foot_m @ storey.up) / (down @ storey.up) * down
    return Face(corner_m, right, down, end_m - start_m, span_m[1] - span_m[0], storey.floor_m is not None)


def _middles(face: Face) -> Doubles:
    return face.at((np.arange(9) + 0.5) / 9 * face.width_m, face.height_m / 2)


def _edge_on(face: Face) -> bool:
    """Like the false surface that joins the edge of a cupboard to the wall behind it."""
    start_m = float(face.corner_m @ face.right)
    return max(start_m, -start_m - face.width_m) > MAX_GRAZING * face.distance_m


def _distinct(stretches: Sequence[_Stretch]) -> list[_Stretch]:
    """An uneven wall yields several planes, and panelling or trunking one more. The widest stands for all."""
    kept: list[_Stretch] = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start - stretch.end):
        face = stretch.face
        alike = (other.face for other in kept if other.whole.normal @ face.normal > SAME_WALL)
        if not any(other.fronts(_middles(face), -0.12, 0.12).mean() > 0.6 for other in alike):
            kept.append(stretch)
    return kept


def in_this_room(faces: Sequence[Face], most_behind: float = 0.9) -> list[bool]:
    """False for what lies behind other walls, to be seen only through their doors and windows."""
    return [
        bool(np.any([face.blocks(middles_m) for face in faces], axis=0).mean() < most_behind)
        for middles_m in map(_middles, faces)
    ]


def _joined(stretches: Sequence[_Stretch]) -> Iterator[Face]:
    """One wall goes on behind a pillar, but not across a gap, nor behind a chimney breast."""
    faces = [stretch.face for stretch in stretches]
    for whole in {stretch.whole: None for stretch in stretches}:
        current, *others = sorted(
            (each for each in stretches if each.whole is whole), key=lambda each: each.start
        )
        for following in others:
            gap = whole.part(current.end * CELL_M, following.start * CELL_M)
            breasts = (face for face in faces if face.normal @ whole.normal > SAME_WALL)
            if current.columns.seen_through[current.end : following.start].sum() > 5 or any(
                gap.fronts(_middles(face), 0.03, MAX_BREAST_M).mean() > 0.6 for face in breasts
            ):
                yield current.face
                current = following
            else:
                current = current._replace(end=following.end)
        yield current.face


def _refitted(face: Face, sample: Surfaces, storey: Storey, span_m: tuple[float, float]) -> Face:
    """To its own points: the plane may have been shared with a wall that is only nearly in line."""
    own = sample.only(face.fronts(sample.points_m, -0.05, 0.05))
    plane = refined(Plane(face.normal, face.distance_m), own, storey.up)
    return _face(plane, face.at(np.array([0, face.width_m]), face.height_m / 2), storey, span_m, 0)
