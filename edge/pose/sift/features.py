"""From a picture to its features."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats
from edge.pose.arrays import Places
from edge.pose.sift.descriptors import LENGTH, describe
from edge.pose.sift.keypoints import FIRST_BLUR_PX, LAYERS, find_keypoints
from protocol.wall import Pixels

MIN_SIDE_PX = 256
MAX_SIDE_PX = 800
MAX_ENLARGEMENT = 4
OVERSAMPLING = 1.5
"""Lowe doubles the picture and blurs it by 1.6 px. This keeps his finest scale with half of the pixels."""
MIN_OCTAVE_PX = 16
MAX_KEYPOINTS_AN_OCTAVE = 1200
MIN_RANGE = 32
"""Grey levels. Stretching a flatter picture would make features of its noise."""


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
    order = np.argsort(places.real, kind="stable")
    return Features(places[order], arrows[order], descriptors[order], enlargement)


def root_sift(descriptors: Floats) -> Floats:
    """Distances between these are Hellinger's between the histograms, which large bins do not rule."""
    return np.sqrt(descriptors / np.maximum(descriptors.sum(axis=1, keepdims=True), 1e-12))


def _levels(pixels: Pixels, factor: float) -> Floats:
    """Grey from 0 to 1, whatever the exposure. What is transparent is black."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    if pixels.shape[2] == 4:
        grey = cv2.multiply(grey, pixels[..., 3], scale=1 / 255)
    if factor < 1:
        grey, factor = cv2.resize(grey, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA), 1
    levels = grey.astype(np.float32) / max(int(np.ptp(grey)), MIN_RANGE)
    return np.asarray(cv2.resize(levels, None, fx=factor, fy=factor, interpolation=cv2.INTER_CUBIC))


def _octaves(picture: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Ever more blurred pictures, and their differences."""
    blurs_px = FIRST_BLUR_PX * 2 ** (np.arange(LAYERS + 3) / LAYERS)
    picture = _blur(picture, math.sqrt(FIRST_BLUR_PX**2 - (OVERSAMPLING / 2) ** 2), np.empty_like(picture))
    while min(picture.shape) >= MIN_OCTAVE_PX:
        # One block, which the allocator keeps for the next picture. Two would be paged in afresh.
        block = np.empty((2 * LAYERS + 5, *picture.shape), np.float32)
        blurred, differences = block[: LAYERS + 3], block[LAYERS + 3 :]
        blurred[0] = picture
        for layer, more_px in enumerate(np.sqrt(np.diff(blurs_px**2))):
            _blur(blurred[layer], more_px, blurred[layer + 1])
        yield blurred, np.subtract(blurred[1:], blurred[:-1], out=differences)
        picture = blurred[LAYERS, ::2, ::2]


def _blur(picture: Floats, width_px: float, out: Floats) -> Floats:
    taps = 2 * math.ceil(3 * width_px) + 1
    cv2.GaussianBlur(picture, (taps, taps), width_px, dst=out)
    return out
