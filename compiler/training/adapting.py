"""Teaches a trained model a site, or a new class, from the user's own labels.

The filters stay as they are. The last forest is fitted again, to the examples that the model has kept
and to the new ones, so neither the original photographs nor PyTorch is needed.
"""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from compiler.datasets.labelled import IGNORE
from compiler.datasets.reading import LabelledSet
from compiler.native.loading import detector_for
from compiler.training.mining import glance_finder
from compiler.training.places import clear_of_marks
from compiler.training.specimens import Specimen
from compiler.training.verdict import Examples, describe, fit_verdict
from compiler.training.workers import Workshop
from edge.arrays import Points
from edge.model.file import Model
from edge.vision import learned
from edge.vision.learned import FITTING_OUTPUT, NOT_DEVICES, CloseLook, Glance
from edge.vision.patches import CLOSE, CONTEXT, EXPERT
from protocol.errors import WallscanError

MIN_NEW_EXAMPLES = 5
MAX_CLASSES = 32
_ROWS_PER_CLASS = 1200
_BACKGROUND_ROWS, _BACKGROUND_PER_WALL = 4000, 40
_MAX_REPEATS = 60
_REACHED_MM = 30
_LOOSENING_STEPS = 3


class Adapted(NamedTuple):
    model: Model
    examples: Counter[str]
    out_of_reach: Counter[str]
    """The examples that the cascade's early stages dismiss, and that no forest can therefore find."""


def adapt(base: Model, walls: LabelledSet, workshop: Workshop) -> Adapted:
    if base.manifest.judge.kind != learned.KIND or "examples.rows" not in base.arrays:
        raise WallscanError("only a model of the default recipe can learn from labelled walls")
    examples = Counter(mark.label for wall in walls for mark in wall.marks if mark.label != IGNORE)
    new_classes = sorted(examples.keys() - base.manifest.classes)
    classes = base.manifest.classes + new_classes
    for label in new_classes:
        if examples[label] < MIN_NEW_EXAMPLES:
            raise WallscanError(
                f"{label!r} is not one of {', '.join(base.manifest.classes)}, and a new class takes "
                f"{MIN_NEW_EXAMPLES} examples or more; it has {examples[label]}"
            )
    if len(classes) > MAX_CLASSES:
        raise WallscanError(f"that makes {len(classes)} classes; the limit is {MAX_CLASSES}")

    model, proposals_mm, out_of_reach = _within_reach(
        base, walls, {n: examples[n] for n in new_classes}, workshop
    )
    specimens = _specimens(walls, proposals_mm, classes, examples, CloseLook(model.arrays), workshop)
    fresh = describe("Describing the examples", specimens, model.arrays, workshop)
    kept = _without_fittings_like(Examples.kept_in(base), fresh, NOT_DEVICES + len(base.manifest.classes))
    merged = Examples(np.vstack([kept.rows, fresh.rows]), np.concatenate([kept.labels, fresh.labels]))
    verdict = fit_verdict(merged, NOT_DEVICES + len(classes), workshop)

    lessons = [*model.manifest.recipe.get("adapted", []), {"examples": dict(examples), "seed": workshop.seed}]
    manifest = replace(model.manifest, classes=classes, recipe=model.manifest.recipe | {"adapted": lessons})
    model = Model(manifest, {**model.forests, learned.FOREST: verdict}, {**model.arrays, **merged.arrays})
    return Adapted(model, examples, out_of_reach)


def _within_reach(
    model: Model, walls: LabelledSet, new_examples: dict[str, int], workshop: Workshop
) -> tuple[Model, list[Points], Counter[str]]:
    """Loosen the early stages until nine in ten of each new class reach the last forest."""
    for step in range(_LOOSENING_STEPS + 1):
        model = _loosened(model) if step else model
        proposals_mm, lost = _propose(model, walls, workshop)
        if all(lost[label] <= count / 10 for label, count in new_examples.items()):
            break
    for label, count in new_examples.items():
        if lost[label] > count / 2:
            raise WallscanError(
                f"{lost[label]} of the {count} examples of {label!r} look nothing like a wall plate of 45 to "
                "150 mm, so the model cannot learn them: check the scale and the labels' centres"
            )
    return model, proposals_mm, lost


def _propose(model: Model, walls: LabelledSet, workshop: Workshop) -> tuple[list[Points], Counter[str]]:
    """What the early stages let through on each wall, and the labels of the marks that they do not."""
    screen = detector_for(model).screen
    if screen is None:
        raise WallscanError("the model is damaged: its judge needs a screen")
    find = glance_finder(screen, Glance(model.arrays, model.manifest.judge.settings["glance_threshold"]))

    def propose(number: int, _: np.random.Generator) -> tuple[Points, list[str]]:
        wall = walls[number]
        found_mm = find(wall)
        return found_mm, [
            mark.label
            for mark, centre_mm in zip(wall.marks, wall.centres_mm, strict=True)
            if mark.label != IGNORE and not (np.linalg.norm(found_mm - centre_mm, axis=1) < _REACHED_MM).any()
        ]

    results = list(workshop.each("Searching the labelled walls", len(walls), propose))
    return [found_mm for found_mm, _ in results], Counter(label for _, lost in results for label in lost)


def _loosened(model: Model) -> Model:
    manifest = model.manifest
    screen, judge = manifest.screen, manifest.judge
    if screen:
        screen = replace(screen, stages=[replace(s, threshold=s.threshold - 0.5) for s in screen.stages])
    settings = judge.settings | {"glance_threshold": judge.settings["glance_threshold"] - 1.5}
    return dataclasses.replace(
        model, manifest=replace(manifest, screen=screen, judge=replace(judge, settings=settings))
    )


def _specimens(
    walls: LabelledSet,
    proposals_mm: Sequence[Points],
    classes: list[str],
    examples: Counter[str],
    close_look: CloseLook,
    workshop: Workshop,
) -> list[Specimen]:
    """Repeated or thinned out, so that each class has its share."""
    # Someone who labels only thermostats has not said that the sockets beside them are background.
    unlabelled = [NOT_DEVICES + n for n, label in enumerate(classes[:2]) if label not in examples]
    groups: dict[int, list[Specimen]] = {}
    for wall, found_mm in zip(walls, proposals_mm, strict=True):
        places = [
            (NOT_DEVICES + classes.index(mark.label), centre_mm)
            for mark, centre_mm in zip(wall.marks, wall.centres_mm, strict=True)
            if mark.label != IGNORE
        ]
        if len(found_mm := found_mm[clear_of_marks(wall, found_mm)]):
            odds = close_look(wall.view, found_mm).rows
            hardest = np.argsort(odds[:, 0])
            hardest = hardest[(odds[hardest][:, unlabelled] < -2).all(axis=1)]
            places += [(0, point_mm) for point_mm in found_mm[hardest[:_BACKGROUND_PER_WALL]]]
        for label, point_mm in places:
            groups.setdefault(label, []).append(
                Specimen.cut(wall.view, point_mm, [CLOSE, CONTEXT, EXPERT], label, real=False)
            )
    rng, specimens = workshop.rng("examples"), []
    for label, group in sorted(groups.items()):
        rows = (
            min(_ROWS_PER_CLASS, _MAX_REPEATS * len(group))
            if label
            else min(_BACKGROUND_ROWS, 6 * len(group))
        )
        specimens += [group[n] for n in np.resize(rng.permutation(len(group)), rows)]
    return specimens


def _without_fittings_like(kept: Examples, fresh: Examples, first_new_output: int) -> Examples:
    """A new class was an "other fitting" until now. The fittings nearest to it would teach the opposite."""
    fittings = kept.labels == FITTING_OUTPUT
    retired = np.zeros(len(fittings), bool)
    for output in np.unique(fresh.labels[fresh.labels >= first_new_output]):
        members = fresh.rows[fresh.labels == output]
        centre, spread = members.mean(axis=0), members.std(axis=0) + kept.rows.std(axis=0) / 4 + 1e-6
        own, others = (np.linalg.norm((rows - centre) / spread, axis=1) for rows in (members, kept.rows))
        retired |= fittings & (others < np.quantile(own, 0.9))
    return Examples(kept.rows[~retired], kept.labels[~retired])
