"""The training set of section 4.1, from rendered devices and indoor photographs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from compiler.datasets.labelled import IGNORE, LabelledWall
from compiler.datasets.photos import GANG_MM, load_photos
from compiler.native.loading import load_detector
from compiler.rendering.plates import SOCKET, SWITCH
from compiler.rendering.scenes import render_scene
from compiler.thesis.recipe import PatchRecipe
from compiler.training.places import clear_of_marks
from edge.arrays import Indices
from edge.progress import Progress
from edge.vision.screen import Screen
from edge.vision.thesis.picture import MM_PER_PX, PATCH_PX
from protocol.errors import WallscanError
from protocol.wall import Pixels

CLASSES = SOCKET, SWITCH
CORNER_JITTER_PX = 4
SCALE_JITTER = 0.1
OFF_CENTRE_MM = 28
"""A window this far from every rendered device is background, which tells the gangs of a frame apart."""
MIN_GANG_PX = 20
SCENE_SHARE = 0.3
"""Of the negatives. The rest come from the photographs."""
NEGATIVES_PER_VISIT = 12

_SURROUND_PX = PATCH_PX + 32
_CORNERS = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])


class Patches(NamedTuple):
    pixels: Pixels
    """Patches × rows × columns × BGR: windows with their rims."""
    labels: Indices
    """0 for the background, then the classes from 1."""
    classes: Sequence[str]


def collect_patches(recipe: PatchRecipe, folder: Path, seed: int, progress: Progress) -> Patches:
    rng, photos = np.random.default_rng(seed), load_photos(folder, progress)
    scenes: list[LabelledWall] = []

    def fresh_scenes() -> Iterator[LabelledWall]:
        while True:
            scenes.append(render_scene(rng, photos, rng.uniform(1, 2)))
            yield scenes[-1]

    real = islice(chain.from_iterable(map(_photographed_devices, photos)), recipe.devices // 4)
    devices = islice(chain(real, chain.from_iterable(map(_devices, fresh_scenes()))), recipe.devices)
    from_scenes = round(SCENE_SHARE * recipe.negatives)
    # The thesis drew 159,000 negatives. Asking the screen where to draw makes a tenth of that go further.
    screen = load_detector().screen
    examples = chain(
        ((patch, label) for around, label in devices for patch in augment(around, recipe.variants, rng)),
        ((patch, 0) for patch in islice(_scene_negatives(scenes, rng), from_scenes)),
        (
            (patch, 0)
            for patch in islice(_photo_negatives(photos, screen, rng), recipe.negatives - from_scenes)
        ),
    )
    total = recipe.total
    patches = Patches(np.empty((total, PATCH_PX, PATCH_PX, 3), np.uint8), np.empty(total, np.intp), CLASSES)
    for number, (patch, label) in enumerate(examples):
        patches.pixels[number], patches.labels[number] = patch, label
        progress("Collecting patches", number + 1, total)
    if len(np.unique(patches.labels)) <= len(CLASSES):
        raise WallscanError(f"{recipe.devices} devices were too few to include every class")
    return patches


def augment(surround: Pixels, variants: int, rng: Generator) -> Iterator[Pixels]:
    """The middle of `surround`, then copies with moved corners, another scale and perhaps a flip."""
    rim = (len(surround) - PATCH_PX) // 2
    yield surround[rim:-rim, rim:-rim]
    target = (_CORNERS * PATCH_PX + (PATCH_PX - 1) / 2).astype(np.float32)
    for _ in range(variants):
        corners = _CORNERS * (rng.choice((-1, 1)), 1) * PATCH_PX * (1 + rng.uniform(-1, 1) * SCALE_JITTER)
        corners += rng.uniform(-1, 1, corners.shape) * CORNER_JITTER_PX + (len(surround) - 1) / 2
        homography = cv2.getPerspectiveTransform(corners.astype(np.float32), target)
        yield np.asarray(cv2.warpPerspective(surround, homography, (PATCH_PX, PATCH_PX)))


def _devices(scene: LabelledWall) -> Iterator[tuple[Pixels, int]]:
    for mark, centre_mm in zip(scene.marks, scene.centres_mm, strict=True):
        if mark.label in CLASSES:
            yield scene.view.around(centre_mm, _SURROUND_PX, MM_PER_PX), 1 + CLASSES.index(mark.label)


def _photographed_devices(photo: LabelledWall) -> Iterator[tuple[Pixels, int]]:
    for mark in photo.marks:
        if mark.w_px >= MIN_GANG_PX:
            yield from _devices(replace(photo, marks=[mark]).at_scale(GANG_MM / mark.w_px))


def _scene_negatives(scenes: Sequence[LabelledWall], rng: Generator) -> Iterator[Pixels]:
    """Lookalikes, and spots beside whatever a scene shows."""
    for scene in cycle(scenes):
        if not scene.marks:
            continue
        others = np.array([mark.label not in (*CLASSES, IGNORE) for mark in scene.marks])
        beside_mm = rng.choice(scene.centres_mm, 3) + rng.normal(0, 45, (3, 2))
        points_mm = np.vstack([scene.centres_mm[others] + rng.normal(0, 4, 2), beside_mm])
        gaps_mm = np.linalg.norm(points_mm[:, None] - scene.centres_mm[~others], axis=2)
        for point_mm in points_mm[(gaps_mm >= OFF_CENTRE_MM).all(axis=1) & scene.view.sees(points_mm)]:
            yield scene.view.around(point_mm, PATCH_PX, MM_PER_PX)


def _photo_negatives(
    photos: Sequence[LabelledWall], screen: Screen | None, rng: Generator
) -> Iterator[Pixels]:
    """From each photograph at a random scale: a few random spots, and more that the screen lets through."""
    while True:
        for number in rng.permutation(len(photos)):
            photo = photos[number]
            photo = photo.at_scale(photo.wall.mm_per_px * rng.uniform(0.6, 1.2))
            points_mm = rng.uniform(0, photo.area[2:], (NEGATIVES_PER_VISIT // 4, 2))
            if screen:
                seeds_mm = screen(photo.view, photo.area).points_mm
                points_mm = np.vstack([points_mm, rng.permutation(seeds_mm)])
            for point_mm in points_mm[clear_of_marks(photo, points_mm)][:NEGATIVES_PER_VISIT]:
                yield photo.view.around(point_mm, PATCH_PX, MM_PER_PX)
