"""Collects specimens: the marked plates, and the background that a half-built cascade mistakes for them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from compiler.datasets.labelled import LabelledWall
from compiler.datasets.photos import GANG_MM
from compiler.training.corpus import Corpus
from compiler.training.places import clear_of_marks, off_centre
from compiler.training.specimens import Specimen
from compiler.training.workers import Workshop
from edge.arrays import Points
from edge.vision.learned import Glance
from edge.vision.patches import Look
from edge.vision.screen import Screen

Finder = Callable[[LabelledWall], Points]


def glance_finder(screen: Screen, glance: Glance) -> Finder:
    return lambda picture: glance(screen(picture.view, picture.area))


@dataclass(frozen=True)
class Miner:
    title: str
    corpus: Corpus
    looks: Sequence[Look]
    labels: Mapping[str, int]
    off_centre_mm: float
    """A spot this far from a device's centre is background. That is what keeps gangs apart."""
    workshop: Workshop

    def from_scenes(self, find: Finder, per_scene: int) -> list[Specimen]:
        def mine(number: int, rng: np.random.Generator) -> list[Specimen]:
            scene = self.corpus.scene(number)
            specimens = [
                Specimen.cut(scene.view, centre_mm, self.looks, self.labels[mark.label], real=False)
                for mark, centre_mm in zip(scene.marks, scene.centres_mm, strict=True)
                if mark.label in self.labels
            ]
            found_mm = find(scene)
            wrong_mm = rng.permutation(found_mm[off_centre(scene, found_mm, self.off_centre_mm)])[:per_scene]
            return specimens + [Specimen.cut(scene.view, at, self.looks, 0, real=False) for at in wrong_mm]

        scenes = len(self.corpus.packed_scenes)
        return list(chain.from_iterable(self.workshop.each(f"{self.title}: scenes", scenes, mine)))

    def real_devices(self) -> list[Specimen]:
        specimens = []
        for photo in self.corpus.photos:
            for mark in photo.marks:
                if mark.label in self.labels:
                    scale = GANG_MM / mark.w_px
                    view = photo.at_scale(scale).view
                    centre_mm = np.array([mark.x_px, mark.y_px]) * scale
                    specimens.append(
                        Specimen.cut(view, centre_mm, self.looks, self.labels[mark.label], real=True)
                    )
        return specimens

    def from_photos(self, find: Finder, passes: int, per_photo: int, round_number: int = 1) -> list[Specimen]:
        def mine(number: int, rng: np.random.Generator) -> list[Specimen]:
            photo = self.corpus.photo(number, rng)
            found_mm = find(photo)
            wrong_mm = rng.permutation(found_mm[clear_of_marks(photo, found_mm)])[:per_photo]
            return [Specimen.cut(photo.view, at, self.looks, 0, real=True) for at in wrong_mm]

        title = f"{self.title}: photographs, round {round_number}"
        return list(chain.from_iterable(self.workshop.each(title, passes * len(self.corpus.photos), mine)))
