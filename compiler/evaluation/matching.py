"""Decides which detections are right."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from compiler.datasets.labelled import IGNORE, Mark
from protocol.detections import Detection, Detections

REACH_MM = 40
LONG_PLATE_MM = 110
"""Some people count a longer plate as one device and some as two, so a second hit on it is excused."""


class Hit(NamedTuple):
    detection: Detection
    mark: int | None
    """The index of the mark that it found, or None for a false hit."""


def gap_mm(detection: Detection, mark: Mark, mm_per_px: float) -> float | None:
    """The distance to the mark's centre, or None if the detection is not on it."""
    dx_px, dy_px = abs(detection.x_px - mark.x_px), abs(detection.y_px - mark.y_px)
    gap = math.hypot(dx_px * mm_per_px, dy_px * mm_per_px)
    inside = dx_px <= mark.w_px / 2 and dy_px <= mark.h_px / 2
    return gap if inside or (gap <= REACH_MM and mark.label != IGNORE) else None


def match(
    detections: Detections, marks: Sequence[Mark], mm_per_px: float, *, any_label: bool = False
) -> list[Hit]:
    """The detections that are either right or wrong, strongest first.

    Stronger ones choose first, so cutting the result at a score equals matching at that threshold.
    """
    capacities = [1 + (max(mark.w_px, mark.h_px) * mm_per_px > LONG_PLATE_MM) for mark in marks]
    claims = [0] * len(marks)
    hits = []
    for detection in sorted(detections, key=lambda detection: -detection.score):
        gaps = {n: gap for n, m in enumerate(marks) if (gap := gap_mm(detection, m, mm_per_px)) is not None}
        choices = [
            (claims[n], gap, n)
            for n, gap in gaps.items()
            if claims[n] < capacities[n]
            and (marks[n].label != IGNORE if any_label else marks[n].label == detection.label)
        ]
        if choices:
            chosen = min(choices)[2]
            if not claims[chosen]:
                hits.append(Hit(detection, chosen))
            claims[chosen] += 1
        elif all(marks[n].label != IGNORE for n in gaps):
            hits.append(Hit(detection, None))
    return hits
