"""From a picture to its features."""

import math
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from edge.arrays import Floats, Indices, Mask
from edge.pose.arrays import Places
from edge.pose.sift.blurring import blur
from edge.pose.sift.descriptors import LENGTH, describe
from edge.pose.sift.keypoints import FIRST_BLUR_PX, LAYERS, find_keypoints
from protocol.wall import Pixels

MIN_SIDE_PX = 256
MAX_SIDE_PX = 800
MAX_ENLARGEMENT = 4
OVERSAMPLING = 1.5
"""Lowe doubles the picture and blurs it by 1.6 px. This keeps his finest scale with half of the pixels."""
MIN_OCTAVE_PX = 32
MAX_KEYPOINTS_AN_OCTAVE = 1200
MIN_RANGE = 32
"""Grey levels. Stretching a flatter picture would make features of its noise."""

_STEPS_PX = FIRST_BLUR_PX * np.sqrt(np.diff(4 ** (np.arange(LAYERS + 3) / LAYERS)))


@dataclass(frozen=True)
class Features:
    """From left to right. Lengths are in pixels of the enlarged picture, from its top left corner."""

    places: Places
    arrows: Places
    """As long as the feature's scale, and pointing along its orientation."""
    descriptors: Floats
    """n × 128, each of length 1."""
    enlargement: float

    def __len__(self) -> int:
        return len(self.places)

    def keeping(self, rows: Mask | Indices) -> Self:
        return type(self)(self.places[rows], self.arrows[rows], self.descriptors[rows], self.enlargement)


def enlargement_for(pixels: Pixels) -> float:
    """Small pictures have too few features, and large ones more than are needed."""
    side_px = max(pixels.shape[:2])
    return min(min(max(side_px, MIN_SIDE_PX), MAX_SIDE_PX) / side_px, MAX_ENLARGEMENT)


def find_features(pixels: Pixels, enlargement: float) -> Features:
    """Of 8-bit BGR or BGRA pixels."""
    found = [(np.empty(0, complex), np.empty(0, complex), np.empty((0, LENGTH), np.float32))]
    if min(pixels.shape[:2]) * OVERSAMPLING * enlargement >= MIN_OCTAVE_PX:
        for octave, (blurred, differences) in enumerate(
            _octaves(_levels(pixels, OVERSAMPLING * enlargement))
        ):
            keypoints = find_keypoints(differences)
            _, distinct = np.unique(-keypoints[:, 3], return_index=True)  # strongest first
            places, arrows, descriptors = describe(blurred, keypoints[distinct[:MAX_KEYPOINTS_AN_OCTAVE]])
            scale = 2**octave / OVERSAMPLING
            found.append((places * scale + (0.5 + 0.5j) / OVERSAMPLING, arrows * scale, descriptors))
    places, arrows, descriptors = map(np.concatenate, zip(*found, strict=True))
    return Features(places, arrows, descriptors, enlargement).keeping(np.argsort(places.real, kind="stable"))


def root_sift(descriptors: Floats) -> Floats:
    """Distances between these are Hellinger's between the histograms, which large bins do not rule."""
    return np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1e-12))


def _levels(pixels: Pixels, factor: float) -> Floats:
    """Grey with a range of 1, whatever the exposure. What is transparent is black."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    if pixels.shape[2] == 4:
        grey = cv2.multiply(grey, pixels[..., 3], scale=1 / 255)
    if factor < 1:
        grey, factor = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA), 1
    levels = grey.astype(np.float32) / max(int(np.ptp(grey)), MIN_RANGE)
    return np.asarray(cv2.resize(levels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC))


def _octaves(picture: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Ever more blurred pictures, and their differences. Each octave overwrites the one before."""
    first_px = math.sqrt(FIRST_BLUR_PX**2 - (OVERSAMPLING / 2) ** 2)
    blurred, differences = _scratch.octave(*picture.shape)
    blur(picture, first_px, blurred[0], differences[0])
    while min(blurred.shape[1:]) >= MIN_OCTAVE_PX:
        for layer, step_px in enumerate(_STEPS_PX):
            blur(blurred[layer], step_px, blurred[layer + 1], differences[layer])
        yield blurred, differences
        picture = blurred[LAYERS, ::2, ::2]
        blurred, differences = _scratch.octave(*picture.shape)
        blurred[0] = picture


class _Scratch(threading.local):
    """Memory that each thread keeps between pictures: paging it in afresh would cost as much as blurring."""

    memory = np.empty(0, np.float32)

    def octave(self, height: int, width: int) -> tuple[Floats, Floats]:
        size = (2 * LAYERS + 5) * height * width
        if len(self.memory) < size:
            self.memory = np.empty(size, np.float32)
        block = self.memory[:size].reshape(-1, height, width)
        return block[: LAYERS + 3], block[LAYERS + 3 :]


_scratch = _Scratch()
