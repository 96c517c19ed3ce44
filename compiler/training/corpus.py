"""The pictures that a cascade learns from: rendered scenes, and photographs at many scales."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np

from compiler.datasets.labelled import LabelledWall, Mark
from compiler.rendering.dice import Dice
from compiler.rendering.scenes import render_scene
from compiler.training.workers import Workshop
from protocol.wall import Wall

SCENE_MM_PER_PX = 2


@dataclass(frozen=True)
class Corpus:
    photos: Sequence[LabelledWall]
    packed_scenes: Sequence[tuple[Wall, bytes, Sequence[Mark]]]
    """As JPEG, which takes a fifteenth of the memory."""

    @classmethod
    def render(cls, photos: Sequence[LabelledWall], scenes: int, workshop: Workshop) -> Self:
        def pack(_: int, rng: np.random.Generator) -> tuple[Wall, bytes, Sequence[Mark]]:
            scene = render_scene(rng, photos, SCENE_MM_PER_PX)
            _encoded, data = cv2.imencode(".jpg", scene.pixels, (cv2.IMWRITE_JPEG_QUALITY, 96))
            return scene.wall, data.tobytes(), scene.marks

        return cls(photos, list(workshop.each("Rendering devices", scenes, pack)))

    def split(self, every: int) -> tuple[Self, Self]:
        """The rest, and every nth photograph and scene."""
        rest = replace(
            self,
            photos=[photo for n, photo in enumerate(self.photos) if n % every != 1],
            packed_scenes=[scene for n, scene in enumerate(self.packed_scenes) if n % every != 1],
        )
        return rest, replace(self, photos=self.photos[1::every], packed_scenes=self.packed_scenes[1::every])

    def scene(self, number: int) -> LabelledWall:
        wall, data, marks = self.packed_scenes[number]
        return LabelledWall(
            wall, np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)), marks
        )

    def photo(self, number: int, rng: np.random.Generator) -> LabelledWall:
        """A photograph has no scale, so it shows new things at each one that it is given."""
        return self.photos[number % len(self.photos)].at_scale(Dice(rng).spread(0.8, 4))
