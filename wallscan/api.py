"""Detection from Python, with the engine that the commands use."""

import os
import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cache
from pathlib import Path

from compiler.native.loading import load_detector
from edge.engine.batch import Searched, search_walls
from edge.engine.detector import Detector
from edge.inputs import Inputs
from edge.scans.merging import merged
from edge.textures.images import as_pixels
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.limits import check_wall
from protocol.wall import Pixels, Wall

_built_in_detector = cache(load_detector)


def detect(
    *paths: str | Path,
    mm_per_px: float | None = None,
    bottom_mm: float | None = None,
    registered: bool = False,
    detector: Detector | None = None,
    workers: int | None = None,
    on_error: Callable[[WallscanError], object] | None = None,
) -> list[tuple[Wall, Detections]]:
    """Each wall and its detections. A path is a scan, a texture, or a folder of either.

    A bad file raises `WallscanError`, unless there is an `on_error` to hand it to.
    """
    inputs = Inputs(map(Path, paths), mm_per_px, bottom_mm, registered=registered, on_note=warnings.warn)
    return merged(_collect(inputs.search(detector or _built_in_detector(), _threads(workers)), on_error))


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
    pixels = as_pixels(pixels)
    wall = Wall(name, pixels.shape[1], pixels.shape[0], mm_per_px, bottom_mm)
    check_wall(wall)
    return _collect(
        search_walls(detector or _built_in_detector(), [lambda: (wall, pixels)], _threads(workers))
    )[0]


def _threads(workers: int | None) -> int:
    return workers or os.cpu_count() or 1


def _collect(
    outcomes: Generator[Searched | WallscanError, None, None],
    on_error: Callable[[WallscanError], object] | None = None,
) -> list[tuple[Wall, Detections]]:
    results = []
    with closing(outcomes):
        for outcome in outcomes:
            if not isinstance(outcome, WallscanError):
                results.append((outcome.wall, outcome.detections))
            elif on_error:
                on_error(outcome)
            else:
                raise outcome
    return results
