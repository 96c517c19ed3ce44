"""A wall's texture, made a tile at a time from its station's pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Mask
from edge.scans.cameras import Camera
from edge.scans.face import Face
from edge.scans.sight import CELL_MM
from protocol.upload import tile_rects
from protocol.wall import Pixels, Rect, Wall

PATCH_PX = 192
"""Projected at once: small enough to stay in the cache."""


@dataclass(frozen=True, eq=False)
class ScannedWall:
    wall: Wall
    face: Face
    cameras: Sequence[Camera]
    searchable: Mask

    def load(self) -> tuple[Wall, Pixels]:
        return self.wall, self.tile(self.wall.rect)

    def tile(self, rect: Rect) -> Pixels:
        """BGRA, the same under any tiling. Where alpha is 0 the colour is still what the camera saw."""
        pixels = np.empty((rect.height, rect.width, 4), np.uint8)
        for part in tile_rects(rect.width, rect.height, PATCH_PX):
            pixels[part.slices] = self._patch(Rect(*np.add(part, rect[:2] * 2).tolist()))
        return pixels

    @cached_property
    def _usual_colour(self) -> Pixels:
        """For where there is no picture: the detector would take a black edge for structure."""
        samples = (camera.colours(self.face.lattice(0.1)) for camera in self.cameras)
        colours = np.vstack([colours[inside] for colours, inside in samples])
        return np.median(colours, axis=0).astype(np.uint8) if len(colours) else np.zeros(3, np.uint8)

    def _patch(self, rect: Rect) -> Pixels:
        # Near the scanner a pixel holds several samples, and one alone would alias.
        finest_mm = 1000 * self.face.distance_m * self.cameras[0].step_rad
        fold = 2 if 2 * finest_mm < self.wall.mm_per_px else 1
        rows, columns = (range(fold * span.start, fold * span.stop) for span in rect.slices)
        points_m = self.face.lattice(self.wall.mm_per_px / fold / 1000, rows, columns)
        colours, pictured = self.cameras[0].colours(points_m)
        for camera in self.cameras[1:]:
            if pictured.all():
                break
            more, inside = camera.colours(points_m)
            np.copyto(colours, more, where=(inside & ~pictured)[..., None])
            pictured |= inside
        if not pictured.all():
            colours[~pictured] = self._usual_colour
        small = cv2.resize(colours, (rect.width, rect.height), interpolation=cv2.INTER_AREA)
        pixels = np.asarray(cv2.cvtColor(small, cv2.COLOR_BGR2BGRA), np.uint8)
        cell_rows, cell_columns = (
            np.minimum(
                (np.arange(span.start, span.stop) * self.wall.mm_per_px / CELL_MM).astype(int), cells - 1
            )
            for span, cells in zip(rect.slices, self.searchable.shape, strict=True)
        )
        seen = self.searchable[cell_rows][:, cell_columns] & pictured[::fold, ::fold]
        pixels[..., 3] = seen * np.uint8(255)
        return pixels
