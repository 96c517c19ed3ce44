"""Runs a detector over labelled walls."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from msgspec import structs

from compiler.datasets.labelled import IGNORE, Mark
from compiler.datasets.reading import LabelledSet
from compiler.evaluation.curve import Curve
from compiler.evaluation.disturbances import DISTURBANCES
from compiler.evaluation.matching import Hit, match
from edge.engine.batch import search_walls
from edge.engine.detector import Detector
from edge.model.file import Model
from edge.progress import Progress
from protocol.detections import Detections
from protocol.errors import WallscanError
from protocol.wall import Pixels, Wall

LOWEST_SCORE = 0.05
"""Where the curves end."""


class Outcome(NamedTuple):
    """What was marked on one wall, and what was found."""

    wall: Wall
    marks: Sequence[Mark]
    detections: Detections

    def hits(self, *, any_label: bool = False) -> list[Hit]:
        return match(self.detections, self.marks, self.wall.mm_per_px, any_label=any_label)


def down_to_lowest_score(model: Model) -> Model:
    """`model`, reporting weak candidates too. They never displace stronger ones."""
    return replace(model, manifest=structs.replace(model.manifest, doubt_threshold=LOWEST_SCORE))


def run_trial(
    detector: Detector,
    walls: LabelledSet,
    workers: int,
    progress: Progress,
    disturbance: str | None = None,
) -> list[Outcome]:
    stage = f"Searching with {disturbance}" if disturbance else "Searching"
    truths, outcomes = {}, []

    def load(number: int) -> tuple[Wall, Pixels]:
        labelled = walls[number]
        truths[number], given = (labelled.wall, labelled.marks), (labelled.wall, labelled.pixels)
        return DISTURBANCES[disturbance](*given) if disturbance else given

    sources = (partial(load, number) for number in range(len(walls)))
    with closing(search_walls(detector, sources, workers)) as results:
        for number, result in enumerate(results):
            if isinstance(result, WallscanError):
                raise result  # a figure for only some of the walls would mislead
            outcomes.append(Outcome(*truths[number], result.detections))
            progress(stage, number + 1, len(walls))
    return outcomes


def curve_of(outcomes: Sequence[Outcome], label: str | None = None, *, any_label: bool = False) -> Curve:
    """For one class, or for all of them pooled."""
    hits = (hit for outcome in outcomes for hit in outcome.hits(any_label=any_label))
    marks = (mark for outcome in outcomes for mark in outcome.marks if mark.label != IGNORE)
    return Curve(
        (hit for hit in hits if label in (None, hit.detection.label)),
        sum(label in (None, mark.label) for mark in marks),
    )


def curves_by_class(outcomes: Sequence[Outcome]) -> Mapping[str, Curve]:
    """For each class that is marked."""
    labels = {mark.label for outcome in outcomes for mark in outcome.marks} - {IGNORE}
    return {label: curve_of(outcomes, label) for label in sorted(labels)}
