"""Detection from Python, with the engine that the commands use."""

import os
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np

from compiler.native.loading import load_detector
from edge.engine.batch import Source, search_walls
from edge.engine.detector import Detector
from edge.textures import find_textures
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.limits import check_wall
from protocol.wall import Pixels, Wall

_built_in_detector = cache(load_detector)


def detect(
    *paths: str | Path,
    mm_per_px: float | None = None,
    bottom_mm: float | None = None,
    detector: Detector | None = None,
    workers: int | None = None,
    on_error: Callable[[WallscanError], object] | None = None,
) -> list[tuple[Wall, Detections]]:
    """Each texture's wall and detections. A path is a texture or a folder of them.

    A bad file raises `WallscanError`, unless there is an `on_error` to hand it to.
    """
    textures = find_textures(map(Path, paths), mm_per_px, bottom_mm)
    return _search((texture.load for texture in textures), detector, workers, on_error)


def detect_pixels(
    pixels: Pixels,
    mm_per_px: float,
    bottom_mm: float | None = None,
    *,
    name: str = "wall",
    detector: Detector | None = None,
    workers: int | None = None,
) -> tuple[Wall, Detections]:
    """The same for one texture in memory: 8-bit grey, BGR or BGRA, as OpenCV holds it."""
    pixels = np.asarray(pixels)
    if pixels.ndim == 2:
        pixels = np.dstack([pixels] * 3)
    if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
        raise WallscanError(
            f"pixels must be 8-bit grey, BGR or BGRA, not {pixels.dtype} of shape {pixels.shape}"
        )
    wall = Wall(name, pixels.shape[1], pixels.shape[0], mm_per_px, bottom_mm)
    check_wall(wall)
    return _search([lambda: (wall, pixels)], detector, workers, None)[0]


def _search(
    sources: Iterable[Source],
    detector: Detector | None,
    workers: int | None,
    on_error: Callable[[WallscanError], object] | None,
) -> list[tuple[Wall, Detections]]:
    results = []
    with closing(
        search_walls(detector or _built_in_detector(), sources, workers or os.cpu_count() or 1)
    ) as outcomes:
        for outcome in outcomes:
            if not isinstance(outcome, WallscanError):
                results.append((outcome.wall, outcome.detections))
            elif on_error:
                on_error(outcome)
            else:
                raise outcome
    return results
