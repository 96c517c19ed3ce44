"""The thesis's main experiments on labelled walls, beside its own figures. Prints Markdown."""

import argparse
from functools import cache
from pathlib import Path
from time import process_time

import cv2
import msgspec
import numpy as np
from msgspec.structs import replace

from compiler.datasets.reading import read_labelled
from compiler.evaluation.curve import Curve
from compiler.evaluation.importance import importance_by_family
from compiler.evaluation.report import importance_lines
from compiler.evaluation.trial import curve_of, curves_by_class, down_to_lowest_score, run_trial
from compiler.native.loading import detector_for
from compiler.thesis.patches import CLASSES, collect_patches
from compiler.thesis.recipe import thesis_recipe
from compiler.thesis.training import train_on, with_screen
from compiler.training.recipe import read_recipe
from edge.engine.loading import with_overrides
from edge.engine.search import search_texture
from edge.model.file import Model
from wallscan.progress import progress_bar

FINAL = "All features"
ROWS = {
    # title: recipe, prior, the thesis's figure
    FINAL: ("thesis", None, 0.868),
    "HoG": ("thesis-hog", None, 0.809),
    "GoF": ("thesis-gof", None, 0.856),
    "HoG + GoF": ("thesis-hog-gof", None, 0.867),
    "All, no iteration": ("thesis-no-iteration", None, 0.864),
    "All, no prior": ("thesis", "off", 0.824),
}
SEED = 0
RESAMPLES = 400


def trainer(photos, folder, progress):
    """Gives a recipe's model behind today's default screen. One in `folder` from that recipe is reused."""
    default = Model.load()
    patches = cache(lambda recipe: collect_patches(recipe, photos, SEED, progress))

    def model_of(name, trees=None):
        recipe = thesis_recipe(read_recipe(name))
        if trees:
            recipe = replace(recipe, forest=replace(recipe.forest, trees=trees))
        path = folder / (f"{name}-{trees}.model" if trees else f"{name}.model")
        wanted = msgspec.json.decode(msgspec.json.encode(recipe))
        if path.exists() and wanted.items() <= Model.load(path).manifest.recipe.items():
            progress(f"Reusing {path}", 1, 1)
        else:
            train_on(patches(recipe.patches), recipe, SEED, progress).save(path)
        return with_screen(Model.load(path), default)

    return model_of


def resampled(outcomes):
    """The mean of the classes' best F for each draw of the walls. Every row gets the same draws."""
    draws = np.random.default_rng(SEED).integers(len(outcomes), size=(RESAMPLES, len(outcomes)))
    means = np.zeros(RESAMPLES)
    for label in CLASSES:
        hits = [[hit for hit in outcome.hits() if hit.detection.label == label] for outcome in outcomes]
        devices = np.array([sum(mark.label == label for mark in outcome.marks) for outcome in outcomes])
        for number, draw in enumerate(draws):
            curve = Curve((hit for wall in draw for hit in hits[wall]), devices[draw].sum())
            means[number] += curve.best.f / len(CLASSES)
    return means


def print_experiments(model_of, walls, trees, progress):
    print("| | Thesis | Mean F | Against all features, 95% | Socket | Switch | Pooled F | at | Rounds |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|--:|")
    draws = {}
    rows = {title: (*row, trees) for title, row in ROWS.items()}
    if trees:
        rows["All, with all 250 trees"] = (*ROWS[FINAL], None)
    for title, (name, prior, published, row_trees) in rows.items():
        model = down_to_lowest_score(with_overrides(model_of(name, row_trees), prior=prior))
        outcomes = run_trial(detector_for(model), walls, 1, progress)
        by_class, pooled = (
            [curve.best.f for curve in curves_by_class(outcomes).values()],
            curve_of(outcomes).best,
        )
        draws[title] = resampled(outcomes)
        low, high = np.percentile(draws[title] - draws[FINAL], [2.5, 97.5])
        cells = [title, f"{published:.3f}", f"{np.mean(by_class):.3f}"]
        cells += ["" if title == FINAL else f"{low:+.3f} to {high:+.3f}"]
        cells += [f"{f:.3f}" for f in (*by_class, pooled.f)]
        cells += [f"{pooled.threshold:.2f}", str(len(model.manifest.recipe["errors_by_round"]))]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\n{importance_lines(importance_by_family(with_screen(model_of('thesis'), None)))}")


def print_screening(model, walls, progress):
    print("\n| | Devices found | False hits |\n|---|--:|--:|")
    for title, variant in {"Screened": model, "Unscreened": with_screen(model, None)}.items():
        tally = curve_of(run_trial(detector_for(variant), walls, 1, progress)).at(model.manifest.threshold)
        print(f"| {title} | {tally.right} of {tally.devices} | {tally.reported - tally.right} |", flush=True)


def print_speed(model, walls):
    detectors, seconds, area_m2 = (detector_for(Model.load()), detector_for(model)), np.zeros(2), 0
    for detector in detectors:
        search_texture(detector, walls[0].wall, walls[0].pixels)  # loads the kernels
    for labelled in walls:
        area_m2 += labelled.wall.area_m2
        for number, detector in enumerate(detectors):
            start = process_time()
            search_texture(detector, labelled.wall, labelled.pixels)
            seconds[number] += process_time() - start
    default, thesis = 1000 * seconds / area_m2
    print(
        f"\n{len(walls)} walls, ms/m²: default {default:.1f}, thesis {thesis:.1f} ({thesis / default:.1f}×)"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="indoor photographs to train on")
    parser.add_argument("walls", type=Path, help="labelled walls for the experiments")
    parser.add_argument("room", type=Path, help="a few labelled walls, to search unscreened too")
    parser.add_argument("--models", type=Path, required=True, metavar="DIR", help="keeps the trained models")
    parser.add_argument("--trees", type=int, metavar="N", help="smaller forests for the experiments")
    args = parser.parse_args()
    args.models.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    walls, room = (read_labelled(folder, classes=CLASSES) for folder in (args.walls, args.room))
    with progress_bar() as progress:
        model_of = trainer(args.photos, args.models, progress)
        print_experiments(model_of, walls, args.trees, progress)
        print_screening(model_of("thesis"), room, progress)
        print_speed(model_of("thesis"), walls)
        print_speed(model_of("thesis"), room)


if __name__ == "__main__":
    main()
