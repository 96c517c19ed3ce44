"""Turntable sequences, split for training and testing, and seeded changes to their test frames."""

import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from edge.pose.angles import steps_deg
from edge.pose.frames import frames_in
from edge.textures import images_in, read_image

BACKDROP_LEVEL = 45
COVERED_SHARE = 0.3


@dataclass(frozen=True, eq=False)
class Sequence:
    name: str
    pictures: list
    azimuths_deg: np.ndarray

    @classmethod
    def read(cls, folder: Path):
        frames = frames_in(folder)
        pictures = [read_image(frame.path) for frame in frames]
        return cls(folder.name, pictures, np.array([frame.azimuth_deg for frame in frames]))

    def split(self, spacing_deg):
        """Every nth frame, for the n that comes nearest to this spacing, and the others."""
        every = max(round(spacing_deg / np.median(steps_deg(self.azimuths_deg))), 2)
        indices = np.arange(len(self.pictures))
        trained = indices % every == 0
        return self._taking(indices[trained]), self._taking(indices[~trained])

    def changed(self, change, seed=0):
        rng = np.random.default_rng([seed, zlib.crc32(self.name.encode())])
        return Sequence(self.name, [change(picture, rng) for picture in self.pictures], self.azimuths_deg)

    def _taking(self, indices):
        return Sequence(self.name, [self.pictures[index] for index in indices], self.azimuths_deg[indices])


def changes(photos: Path):
    photo_paths = cache(images_in)
    return {
        "gain 0.5 to 1.5, gamma 0.7 to 1.4": relit,
        "scale 0.6 to 1.5": rescaled,
        "30% covered": covered,
        "a photo behind it": lambda picture, rng: before(
            read_image(rng.choice(photo_paths(photos))), picture
        ),
        "tilted up to 180°": tilted,
    }


def silhouette(picture):
    """The largest bright patch, without its holes. Dark parts at its rim count as backdrop."""
    bright = (cv2.GaussianBlur(picture, (3, 3), 0).max(axis=2) > BACKDROP_LEVEL).astype(np.uint8)
    bright = cv2.morphologyEx(bright, cv2.MORPH_CLOSE, np.ones((5, 5)))
    outlines, _ = cv2.findContours(bright, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return cv2.drawContours(np.zeros_like(bright), [max(outlines, key=cv2.contourArea)], 0, 1, cv2.FILLED)


def relit(picture, rng):
    levels = 255 * rng.uniform(0.5, 1.5) * (np.arange(256) / 255) ** rng.uniform(0.7, 1.4)
    return cv2.LUT(picture, np.minimum(levels, 255).round().astype(np.uint8))


def rescaled(picture, rng):
    scale = rng.uniform(0.6, 1.5)
    return cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )


def covered(picture, rng):
    """A plain rectangle inside the object's box, with 30% of that box's area."""
    left, top, box_width, box_height = cv2.boundingRect(silhouette(picture))
    across = COVERED_SHARE ** rng.uniform(0.3, 0.7)
    width, height = round(box_width * across), round(box_height * COVERED_SHARE / across)
    corner = left + rng.integers(box_width - width + 1), top + rng.integers(box_height - height + 1)
    return cv2.rectangle(
        picture.copy(), (*corner, width, height), rng.integers(256, size=3).tolist(), cv2.FILLED
    )


def before(photo, picture):
    backdrop = cv2.resize(photo[..., :3], picture.shape[1::-1], interpolation=cv2.INTER_AREA)
    return np.where(silhouette(picture)[..., None], picture, backdrop)


def tilted(picture, rng):
    height, width = picture.shape[:2]
    side = round(np.hypot(height, width))
    transform = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-180, 180), 1)
    transform[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(picture, transform, (side, side))
