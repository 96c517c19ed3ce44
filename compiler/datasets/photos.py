"""Indoor photographs: the backgrounds, the negatives and the few real devices that training sees."""

import csv
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from compiler.datasets.labelled import IGNORE, LabelledWall, Mark
from compiler.native.loading import load_detector
from edge.engine.detector import Detector
from edge.engine.search import search_texture
from edge.progress import Progress, silent
from edge.textures import images_in, read_image
from protocol.errors import WallscanError
from protocol.wall import Wall

KNOWN_DEVICES = Path(__file__).with_name("photo_devices.csv")
"""The Open Images photographs behind the default model, by id, with their devices. Model-labelled."""

NOMINAL_MM_PER_PX = 2.5
"""Photographs have no scale. Mining tries many round this one."""

GANG_MM = 80
"""A photograph's mark is a square that stands for this much, which gives the scale at that spot."""

MAX_SIDE_PX = 1280
MAX_PHOTOS = 5000
_SEARCHED_MM_PER_PX = 0.8, 1.2, 1.7, 2.4, 3.3, 4.6


def load_photos(folder: Path, progress: Progress = silent) -> list[LabelledWall]:
    """With their devices marked: from the list of known ones, or else as the built-in model finds them."""
    if not folder.is_dir():
        raise WallscanError(f"{folder}: no such folder of photographs")
    paths = images_in(folder)
    if not 0 < len(paths) <= MAX_PHOTOS:
        raise WallscanError(f"{folder} holds {len(paths)} photographs; training takes 1 to {MAX_PHOTOS}")
    known, detector, photos = _known_devices(), cache(load_detector), []
    for done, path in enumerate(paths, 1):
        pixels = np.ascontiguousarray(read_image(path)[..., :3])
        if (shrink := MAX_SIDE_PX / max(pixels.shape)) < 1:
            pixels = np.asarray(cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA))
        photo = LabelledWall(Wall(path.stem, pixels.shape[1], pixels.shape[0], NOMINAL_MM_PER_PX), pixels, [])
        photos.append(
            replace(photo, marks=known[path.stem] if path.stem in known else _suspects(photo, detector()))
        )
        progress("Reading photographs", done, len(paths))
    return photos


def _known_devices() -> dict[str, list[Mark]]:
    marks: dict[str, list[Mark]] = {}
    with KNOWN_DEVICES.open(encoding="utf-8", newline="") as file:
        for name, label, *box in list(csv.reader(file))[1:]:
            marks.setdefault(name, []).extend([Mark(label, *map(float, box))] if label else [])
    return marks


def _suspects(photo: LabelledWall, detector: Detector) -> list[Mark]:
    """Nobody has checked these, so they are kept out of the negatives but are not learned from."""
    return [
        Mark(IGNORE, found.x_px, found.y_px, GANG_MM / scale, GANG_MM / scale)
        for scale in _SEARCHED_MM_PER_PX
        for found in search_texture(detector, replace(photo.wall, mm_per_px=scale), photo.pixels).devices
    ]
