"""A reviewed survey. Only walls that are signed off count: on the others a device may be unmarked."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from compiler.datasets.formats.sheet import Box, Sheet
from edge.review.building import ReviewedWall
from edge.review.reading import Reader, one_moment
from edge.survey import Survey
from edge.survey.album import Album
from edge.survey.photos import photo_scale
from edge.textures import Texture
from protocol.errors import WallscanError
from protocol.wall import Pixels, Wall


@dataclass(frozen=True)
class _Photograph(Texture):
    """`path` is the survey's."""

    reviewed: ReviewedWall = field(kw_only=True)

    def load(self) -> tuple[Wall, Pixels]:
        own, scale = self.reviewed.wall, photo_scale(self.reviewed.wall)
        with Survey(self.path) as survey:
            pixels = Album(survey).pixels(own)
        seen, top_mm = np.full(pixels.shape[:2], 255, np.uint8), self.reviewed.high_mm
        for kind, left, low, right, high in self.reviewed.areas:
            x1, y1, x2, y2 = (max(round(mm / scale), 0) for mm in (left, top_mm - high, right, top_mm - low))
            seen[y1:y2, x1:x2] &= 255 if kind == "coarse" else 0
        wall = Wall(own.name, pixels.shape[1], pixels.shape[0], scale, own.bottom_mm, own.ceiling_mm)
        return wall, pixels if seen.all() else np.dstack([pixels, seen])


def is_survey(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def read(path: Path) -> list[tuple[Texture, Sheet]]:
    """What was rejected is left unmarked, and so is learnt as background."""
    with Survey(path) as survey, one_moment(survey):
        signed = [wall for wall in Reader(survey).walls() if wall.signed]
    if not signed:
        raise WallscanError(f"{path} has no wall that is signed off: do that with `wallscan review`")
    return [(_Photograph(path, wall.name, reviewed=wall), Sheet(path, _boxes(wall))) for wall in signed]


def _boxes(wall: ReviewedWall) -> list[Box]:
    scale = photo_scale(wall.wall)
    return [Box(wall.name, e.label, e.x_mm / scale, e.y_mm / scale) for e in wall.entries if e.counts]
