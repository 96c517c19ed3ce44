"""Walls and devices in words. Every name is made harmless to a terminal here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from edge.dashboard.board import Change
from protocol.detections import Detection
from protocol.errors import printable
from protocol.status import WallStatus
from protocol.wall import Wall

if TYPE_CHECKING:
    from edge.survey import Survey


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith(("ch", "s", "x")) else "s")


def tally(detections: Iterable[Detection]) -> str:
    counts = Counter(None if detection.doubtful else detection.label for detection in detections)
    doubts = counts.pop(None, 0)
    devices = ", ".join(plural(counts[label], printable(label)) for label in sorted(filter(None, counts)))
    return (devices or "no devices") + (f", {doubts} to check" if doubts else "")


def along(wall: Wall, detection: Detection) -> str:
    return f"{detection.x_px * wall.mm_per_px:.0f} mm"


def height(wall: Wall, detection: Detection) -> str:
    heights_mm = wall.heights_mm(np.array([detection.y_px]))
    return "unknown" if heights_mm is None else f"{heights_mm[0]:.0f} mm"


def change_lines(change: Change) -> Iterator[str]:
    status = change.status
    wall, name = status.wall, printable(status.wall.name)
    for found in change.detections:
        label = f"check this: {printable(found.label)}?" if found.doubtful else printable(found.label)
        yield f"{name}: {label}  along {along(wall, found)}  height {height(wall, found)}  {found.score:.2f}"
    if change.closed and status.finished:
        yield f"{name}: finished, {wall.area_m2:.1f} m², {tally(change.all_detections)}"
    elif change.closed:
        yield _incomplete(status)


def survey_summary(survey: "Survey") -> Iterator[str]:
    """The totals, then a line for each wall with holes."""
    walls = survey.walls()
    detections = (found for status in walls for found in survey.detections(status.wall.name))
    yield f"{plural(sum(status.finished for status in walls), 'finished wall')}: {tally(detections)}"
    yield from (_incomplete(status) for status in walls if not status.finished)


def _incomplete(status: WallStatus) -> str:
    return f"{printable(status.wall.name)}: INCOMPLETE, {status.shortfall}"
