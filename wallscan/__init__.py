"""Finds sockets and light switches on scanned walls.

    for wall, found in wallscan.detect("walls"):
        print(wall.name, list(found.devices))

Each name is imported when it is first used, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from compiler.native.loading import load_detector
    from edge.exports.drawing import draw_detections
    from edge.exports.table import write_csv
    from protocol.detections import Detection, Detections
    from protocol.errors import WallscanError
    from protocol.wall import Wall
    from wallscan.api import detect, detect_pixels

__all__ = [
    "Detection",
    "Detections",
    "Wall",
    "WallscanError",
    "detect",
    "detect_pixels",
    "draw_detections",
    "load_detector",
    "write_csv",
]

_HOMES = {
    "Detection": "protocol.detections",
    "Detections": "protocol.detections",
    "Wall": "protocol.wall",
    "WallscanError": "protocol.errors",
    "detect": "wallscan.api",
    "detect_pixels": "wallscan.api",
    "draw_detections": "edge.exports.drawing",
    "load_detector": "compiler.native.loading",
    "write_csv": "edge.exports.table",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'wallscan' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
