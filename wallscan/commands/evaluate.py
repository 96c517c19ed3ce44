"""Measure a model's accuracy on labelled walls."""

import argparse
import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from wallscan import options
from wallscan.progress import progress_bar

if TYPE_CHECKING:
    from compiler.datasets.reading import LabelledSet
    from compiler.evaluation.trial import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "labelled", type=Path, metavar="PATH", help="labelled walls: a folder or its label file"
    )
    parser.add_argument("--mm-per-px", type=float, metavar="MM", help="their scale (default: from walls.csv)")
    parser.add_argument("--part", metavar="NAME", help="only the walls with this `part` in walls.csv")
    parser.add_argument(
        "--out", type=Path, metavar="DIR", help="also draw the curves and the worst mistakes into this folder"
    )
    parser.add_argument(
        "--robustness", action="store_true", help="search again with other exposures, scales and compression"
    )
    options.add_detector_options(parser)
    options.add_workers_option(parser)


def run(args: argparse.Namespace) -> int:
    from compiler.datasets.reading import read_labelled
    from compiler.evaluation import report
    from compiler.evaluation.disturbances import DISTURBANCES
    from compiler.evaluation.groups import COLUMNS, groups_of, only_part
    from compiler.evaluation.importance import importance_by_family
    from compiler.evaluation.trial import curve_of, down_to_lowest_score, run_trial
    from compiler.native.loading import detector_for
    from edge.engine.loading import with_overrides
    from edge.model.file import Model

    model = with_overrides(Model.load(args.model), args.threshold, args.prior)
    walls = read_labelled(args.labelled, args.mm_per_px, model.manifest.classes)
    walls = only_part(walls, args.part) if args.part else walls
    if args.out:
        importlib.import_module("matplotlib")  # if it is missing, say so before the search
        args.out.mkdir(parents=True, exist_ok=True)
    detector, threshold = detector_for(down_to_lowest_score(model), args.library), model.manifest.threshold
    with progress_bar() as progress:
        outcomes = run_trial(detector, walls, args.workers, progress)
        curves = report.breakdown(outcomes, {column: groups_of(walls, column) for column in COLUMNS})
        for disturbance in DISTURBANCES if args.robustness else ():
            curves[disturbance] = curve_of(run_trial(detector, walls, args.workers, progress, disturbance))
    sections = (
        report.accuracy_table(curves, threshold),
        report.calibration_line(curves["overall"]),
        report.confusion_table(outcomes, threshold),
        report.importance_lines(importance_by_family(model)),
    )
    print(*filter(None, sections), sep="\n\n")
    if args.out:
        _draw(args.out, outcomes, walls, threshold)
    return 0


def _draw(folder: Path, outcomes: Sequence["Outcome"], walls: "LabelledSet", threshold: float) -> None:
    from compiler.evaluation.figures import draw_sheet, plot_curves
    from compiler.evaluation.mistakes import false_hits, misses
    from compiler.evaluation.trial import curve_of, curves_by_class

    plot_curves(folder / "precision-recall.png", {**curves_by_class(outcomes), "overall": curve_of(outcomes)})
    draw_sheet(folder / "misses.png", "Misses", misses(outcomes, threshold), walls)
    draw_sheet(folder / "false-hits.png", "False hits", false_hits(outcomes, threshold), walls)
