"""Masks as runs and rectangles."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from edge.arrays import Mask
from protocol.room import Zone
from protocol.wall import Rect


def runs(line: Mask) -> list[tuple[int, int]]:
    """Where each run of True starts, and where it has ended."""
    edges = np.flatnonzero(np.diff(line, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def rectangles(mask: Mask) -> Iterator[Rect]:
    """They cover the mask exactly, without overlap."""
    tops: dict[tuple[int, int], int] = {}
    for row in range(len(mask) + 1):
        current = runs(mask[row]) if row < len(mask) else []
        yield from (Rect(run[0], top, run[1], row) for run, top in tops.items() if run not in current)
        tops = {run: tops.get(run, row) for run in current}


def components(mask: Mask) -> Iterator[tuple[Rect, Mask]]:
    """Each connected part's box, and which of the box's cells are its own."""
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)
    for label, (left, top, width, height, _) in enumerate(np.asarray(boxes).tolist()[1:], 1):
        box = Rect(left, top, left + width, top + height)
        yield box, labels[box.slices] == label


def morphed(mask: Mask, operation: int, side: int) -> Mask:
    """One of OpenCV's `MORPH_` operations, with a square of an odd side."""
    return np.asarray(cv2.morphologyEx(mask.astype(np.uint8), operation, np.ones((side, side), np.uint8)) > 0)


def painted(zones: Iterable[Zone], shape: tuple[int, int], cell_mm: float) -> Mask:
    """The cells whose centres lie in any of the zones."""
    mask = np.zeros(shape, bool)
    for zone in zones:
        mask[Rect(*(max(round(mm / cell_mm), 0) for mm in zone[1:])).slices] = True
    return mask
