"""All that a survey keeps of a wall that was searched whole. Unlike its pixels, small enough to send."""

from typing import NamedTuple, Self

from edge.survey.fingerprint import fingerprint
from edge.survey.photos import PhotoTile, photograph
from edge.survey.pictures import make_patch
from edge.vision.view import View
from protocol.detections import Detections
from protocol.status import Patch
from protocol.wall import Pixels, Wall


class Findings(NamedTuple):
    wall: Wall
    detections: Detections
    patch: Patch
    photo: list[PhotoTile]
    pixel_hash: int

    @classmethod
    def of(cls, wall: Wall, pixels: Pixels, detections: Detections) -> Self:
        patch, photo = make_patch(wall, wall.rect, pixels), photograph(View(wall, pixels), wall.rect)
        return cls(wall, detections, patch, photo, fingerprint(pixels))
