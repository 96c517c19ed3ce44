"""A plan of what stands in a room, and how high."""

import cv2
import numpy as np

from edge.arrays import Indices, Mask
from edge.scans.face import Face
from edge.scans.sphere import Doubles, unit

CELL_M = 0.05
CLEAR_OF_WALL_M = 0.12
CLEAR_OF_FLOOR_M = 0.15
HEADROOM_M = 2.1
"""What has nothing of itself below this hangs from the ceiling."""


class Clutter:
    """Each thing is taken to be solid from the floor up, since a scanner sees only its near side."""

    def __init__(self, points_m: Doubles, faces: list[Face], up: Doubles) -> None:
        east = unit(faces[0].right - (faces[0].right @ up) * up)
        self.axes = np.array([east, np.cross(up, east), up])
        """From the station's coordinates to level ones."""
        ends_m = (
            np.array([face.at(along_m) for face in faces for along_m in (0.0, face.width_m)]) @ self.axes.T
        )
        self.low_m = np.minimum(ends_m[:, :2].min(axis=0), 0) - 1
        self.high_m = np.maximum(ends_m[:, :2].max(axis=0), 0) + 1
        self.floor_m = float(faces[0].at(0.0, faces[0].height_m) @ up)
        shape = np.ceil((self.high_m - self.low_m) / CELL_M).astype(int)
        heights_m = points_m @ up - self.floor_m
        standing = (heights_m > CLEAR_OF_FLOOR_M) & (heights_m < faces[0].height_m - CLEAR_OF_FLOOR_M)
        points_m, heights_m = points_m[standing], heights_m[standing]
        loose = np.ones(len(points_m), bool)
        for face in faces:
            loose &= ~face.fronts(points_m, -np.inf if face.width_m > 1 else -0.1, CLEAR_OF_WALL_M)
        self._tops_m, bottoms_m = np.zeros(shape, np.float32), np.full(shape, np.inf, np.float32)
        cells = self._cells(points_m[loose], shape)
        np.maximum.at(self._tops_m, cells, heights_m[loose].astype(np.float32))
        np.minimum.at(bottoms_m, cells, heights_m[loose].astype(np.float32))
        self._tops_m[bottoms_m > HEADROOM_M] = 0
        self._tops_m = np.asarray(cv2.dilate(self._tops_m, np.ones((3, 3), np.uint8)), np.float32)

    def holds(self, points_m: Doubles) -> Mask:
        """Which points are inside something. The last axis is x, y, z."""
        tops_m = self._tops_m[self._cells(points_m, self._tops_m.shape)]
        return (tops_m > 0) & (points_m @ self.axes[2] - self.floor_m < tops_m + CELL_M)

    def _cells(self, points_m: Doubles, shape: tuple[int, ...]) -> tuple[Indices, Indices]:
        cells = ((points_m @ self.axes[:2].T - self.low_m) / CELL_M).astype(np.intp)
        return cells[..., 0].clip(0, shape[0] - 1), cells[..., 1].clip(0, shape[1] - 1)
