"""What went wrong at a threshold: the confusion table, and the worst cases."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from compiler.datasets.labelled import IGNORE
from compiler.evaluation.matching import gap_mm
from compiler.evaluation.trial import Outcome
from protocol.detections import Detection


class Mistake(NamedTuple):
    wall: int
    """An index into the outcomes."""
    label: str
    x_px: float
    y_px: float
    found: Detection | None
    """The false hit itself or, for a miss, the strongest candidate on the device that found no other."""


def confusion(outcomes: Sequence[Outcome], threshold: float) -> Counter[tuple[str | None, str | None]]:
    """Counts by (marked label, found label), matched by place alone. None stands for nothing."""
    counts: Counter[tuple[str | None, str | None]] = Counter()
    for outcome in outcomes:
        hits = [hit for hit in outcome.hits(any_label=True) if hit.detection.score >= threshold]
        found = {hit.mark: hit.detection.label for hit in hits}
        counts.update((None, hit.detection.label) for hit in hits if hit.mark is None)
        counts.update((m.label, found.get(n)) for n, m in enumerate(outcome.marks) if m.label != IGNORE)
    return counts


def false_hits(outcomes: Sequence[Outcome], threshold: float) -> list[Mistake]:
    """The most confident first."""
    mistakes = [
        Mistake(number, found.label, found.x_px, found.y_px, found)
        for number, outcome in enumerate(outcomes)
        for found, mark in outcome.hits()
        if mark is None and found.score >= threshold
    ]
    return sorted(mistakes, key=_score, reverse=True)


def misses(outcomes: Sequence[Outcome], threshold: float) -> list[Mistake]:
    """The least noticed first."""
    mistakes = []
    for number, outcome in enumerate(outcomes):
        hits = outcome.hits()
        found = {hit.mark for hit in hits if hit.detection.score >= threshold}
        for index, mark in enumerate(outcome.marks):
            if mark.label != IGNORE and index not in found:
                spare = (hit.detection for hit in hits if hit.mark in (None, index))
                near = (
                    candidate
                    for candidate in spare
                    if gap_mm(candidate, mark, outcome.wall.mm_per_px) is not None
                )
                mistakes.append(Mistake(number, mark.label, mark.x_px, mark.y_px, next(near, None)))
    return sorted(mistakes, key=_score)


def _score(mistake: Mistake) -> float:
    return mistake.found.score if mistake.found else 0
