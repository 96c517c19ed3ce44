"""Adds a class to a model from 20 rendered examples. Prints the time, its F, and what the old classes lose.

python benchmarks/new_class.py WALLS [--model FILE]
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from compiler.datasets.labelled import IGNORE
from compiler.datasets.reading import read_labelled
from compiler.evaluation.trial import curve_of, run_trial
from compiler.native.loading import detector_for
from compiler.rendering import fittings, styles
from compiler.rendering.dice import Dice
from compiler.rendering.inserts import Face, Insert
from compiler.rendering.materials import Material, black, white
from compiler.rendering.plates import FITTING, Fixture, draw_plate
from compiler.rendering.relief import Relief, disc, square
from compiler.rendering.scenes import random_fixture, render_scene
from compiler.training.adapting import adapt
from compiler.training.workers import Workshop
from edge.model.file import Model
from edge.progress import silent
from edge.textures import write_image

EXAMPLES, FRESH, MM_PER_PX = 20, 200, 2


def call_point(pen: Relief, face: Face, dice: Dice) -> None:
    """A fire alarm's button. Unlike the other two classes, training has never drawn one."""
    pen.put(
        square(dice.between(84, 92), 4), 26, Material(0.04, 0.03, dice.between(0.4, 0.7), 0.3), bevel_mm=3
    )
    pen.at(0, 8).put((62, 34, 1), 23, white(dice))
    pen.at(0, 8).put(disc(11), 23, black(dice))


CLASSES: dict[str, Insert] = {
    "thermostat": fittings.thermostat,
    "data outlet": fittings.data_outlet,
    "call point": call_point,
}


def write_scenes(folder: Path, label: str, seeds: range, others: int = 0) -> Path:
    """One scene a seed with the new class in it, and `others` with sockets, switches or lookalikes."""

    def subject(dice: Dice) -> Fixture:
        layout = dice.pick(styles.schuko, styles.french)(dice)
        return draw_plate(layout._replace(faces={label: {CLASSES[label]: 1}}), [label], dice)

    folder.mkdir()
    rows = [("wall", "label", "x_px", "y_px", "w_px", "h_px")]
    for seed in range(seeds.start, seeds.stop + others):
        scene = render_scene(
            np.random.default_rng(seed), [], MM_PER_PX, subject if seed in seeds else random_fixture
        )
        write_image(folder / f"{seed}.png", scene.pixels)
        # The renderer does not say which kind an "other fitting" is, so it may be one of the new class.
        names = {FITTING: IGNORE} | {name: name for name in (label, IGNORE, "socket", "switch")}
        rows += [(f"{seed}.png", names[mark.label], *mark[1:]) for mark in scene.marks if mark.label in names]
    with (folder / "truth.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder


def old_classes_f(model: Model, walls: Path) -> float:
    outcomes = run_trial(detector_for(model), read_labelled(walls), 1, silent)
    old = [
        o._replace(detections=o.detections[np.isin(o.detections.labels, ("socket", "switch"))])
        for o in outcomes
    ]
    return curve_of(old).at(model.manifest.threshold).f


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walls", type=Path)
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()
    cv2.setNumThreads(0)
    base = Model.load(args.model)
    before = old_classes_f(base, args.walls)
    print("| Class | Seconds of one core | F on fresh renderings | Change in the old classes' F |")
    print("|---|---|---|---|")
    for label in CLASSES:
        with tempfile.TemporaryDirectory() as scratch:
            examples = write_scenes(Path(scratch, "examples"), label, range(EXAMPLES))
            fresh = write_scenes(Path(scratch, "fresh"), label, range(1000, 1000 + FRESH), others=FRESH)
            started = time.perf_counter()
            model = adapt(base, read_labelled(examples, MM_PER_PX), Workshop(0, 1, silent)).model
            seconds = time.perf_counter() - started
            outcomes = run_trial(detector_for(model), read_labelled(fresh, MM_PER_PX), 1, silent)
        new_f = curve_of(outcomes, label).at(model.manifest.threshold).f
        print(f"| {label} | {seconds:.0f} | {new_f:.3f} | {old_classes_f(model, args.walls) - before:+.3f} |")


if __name__ == "__main__":
    main()
