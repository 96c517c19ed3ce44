"""Reads the photographs that a survey holds."""

import math
from itertools import pairwise

import cv2
import numpy as np

from edge.survey.database import storage_errors
from edge.survey.photos import PhotoTile, assemble, photo_rect, photo_scale, to_jpeg
from edge.survey.store import Survey
from protocol.wall import Pixels, Rect, Wall

CROP_MM = 240
STRIP_PX = 3200
_OF_WALL = "FROM photos WHERE wall = (SELECT id FROM walls WHERE name = ?)"
_EDGES = "left_px, top_px, right_px, bottom_px"


class Album:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey

    def pixels(self, wall: Wall, rect: Rect | None = None) -> Pixels:
        """A part of the wall's photograph, or all of it."""
        rect = rect or photo_rect(wall)
        overlaps = "right_px > ? AND bottom_px > ? AND left_px < ? AND top_px < ?"
        with storage_errors(self._survey.path):
            rows = self._survey.database.execute(
                f"SELECT {_EDGES}, jpeg {_OF_WALL} AND {overlaps}", (wall.name, *rect)
            )
            return assemble((PhotoTile(Rect(*row[:4]), row[4]) for row in rows), rect)

    def crop(self, wall: Wall, x_mm: float, y_mm: float) -> bytes:
        """A JPEG of `CROP_MM` a side, centred on that point from the texture's top left."""
        scale = photo_scale(wall)
        left, top, side = (round(mm / scale) for mm in (x_mm - CROP_MM / 2, y_mm - CROP_MM / 2, CROP_MM))
        return to_jpeg(self.pixels(wall, Rect(left, top, left + side, top + side)))

    def whole(self, wall: Wall, max_side_px: int) -> bytes:
        """A JPEG of the wall, reduced if need be."""
        _, _, width, height = photo_rect(wall)
        scale = min(max_side_px / max(width, height), 1)
        edges, strips = [*range(0, width, STRIP_PX), width], []
        for left, right in pairwise(edges):  # a hall's wall would not fit in memory at once
            size = max(round(right * scale) - round(left * scale), 1), math.ceil(height * scale)
            strip = self.pixels(wall, Rect(left, 0, right, height))
            strips.append(cv2.resize(strip, size, interpolation=cv2.INTER_AREA))
        return to_jpeg(np.hstack(strips))

    def gaps_mm(self, wall: Wall) -> list[tuple[float, float, float, float]]:
        """Left, top, right and bottom of the parts that were never searched, and so never photographed."""
        with storage_errors(self._survey.path):
            rows = self._survey.database.execute(f"SELECT {_EDGES} {_OF_WALL}", (wall.name,)).fetchall()
        edges = np.array([photo_rect(wall), *rows])
        columns, lines = np.unique(edges[:, ::2]).tolist(), np.unique(edges[:, 1::2]).tolist()
        starts, ends, scale = edges[1:, :2], edges[1:, 2:], photo_scale(wall)
        return [
            (left * scale, top * scale, right * scale, bottom * scale)
            for top, bottom in pairwise(lines)
            for left, right in pairwise(columns)
            if not ((starts <= (left, top)) & (ends > (left, top))).all(axis=1).any()
        ]
