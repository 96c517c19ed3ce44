"""Measures the path from scans to devices. Prints Markdown.

python benchmarks/scans.py resolution WALLS   recall against sample spacing, and the "too coarse" limit
python benchmarks/scans.py speed              44 million points, against libE57's time to read them
python benchmarks/scans.py accuracy [NYGADE]  walls and devices against the truth
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import psutil
from pye57 import libe57

from compiler.datasets.reading import read_labelled
from compiler.evaluation.groups import only_part
from compiler.evaluation.trial import Outcome
from compiler.native.loading import load_detector
from edge.engine.search import search_texture
from edge.scans.reading import e57
from edge.scans.resolution import COARSEST_MM
from edge.scans.rooms import MM_PER_PX
from protocol.detections import Detections
from protocol.room import Pose
from tests.scans import nygade, scenery, truth
from tests.scans.writing import write_scan

SPACINGS_MM = (3, 4, 5, 6, 7, 8, 10, 12)
TRUSTED_SHARE = 0.9
"""Of the recall on the walls as they are."""
FARO_STEP_DEG = 360 / 10_280


def found_at(detector, labelled, spacing_mm):
    """As a scanner with that spacing would show the wall, in the pixels of its labels."""
    wall, pixels = labelled.wall, labelled.pixels
    if spacing_mm is None:
        return search_texture(detector, wall, pixels)
    coarse, fine = ([round(side / mm) for side in wall.size_mm] for mm in (spacing_mm, MM_PER_PX))
    pixels = cv2.resize(cv2.resize(pixels, coarse, interpolation=cv2.INTER_AREA), fine)
    found = search_texture(
        detector, replace(wall, width_px=fine[0], height_px=fine[1], mm_per_px=MM_PER_PX), pixels
    )
    across, down = wall.width_px / fine[0], wall.height_px / fine[1]
    return Detections.of(row._replace(x_px=row.x_px * across, y_px=row.y_px * down) for row in found)


def resolution(args):
    detector = load_detector(args.model)
    walls = only_part(read_labelled(args.walls, None, detector.model.manifest.classes), "tune")
    hits, devices = dict.fromkeys((None, *SPACINGS_MM), 0), 0
    for labelled in walls:
        if marked := sum(mark.label != "ignore" for mark in labelled.marks):
            devices += marked
            for spacing_mm in hits:
                outcome = Outcome(
                    labelled.wall, labelled.marks, found_at(detector, labelled, spacing_mm).devices
                )
                hits[spacing_mm] += sum(hit.mark is not None for hit in outcome.hits())
    print(f"| Spacing | Recall of {devices} devices | Share of the first |\n|---|---|---|")
    for spacing_mm, count in hits.items():
        spacing = f"{spacing_mm} mm" if spacing_mm else "as they are"
        print(f"| {spacing} | {count / devices:.2f} | {count / hits[None]:.0%} |")
    limit_mm = max((mm for mm in SPACINGS_MM if hits[mm] >= TRUSTED_SHARE * hits[None]), default=MM_PER_PX)
    print(f"\nThe limit is {limit_mm:g} mm. COARSEST_MM in edge/scans/resolution.py is {COARSEST_MM:g}.")


def libe57_seconds(path, names):
    """Reading alone, in chunks, into arrays that are used again."""
    start = time.perf_counter()
    with e57.opened(path) as root:
        arrays = [np.empty(e57.CHUNK_POINTS, float if name in e57.CARTESIAN else np.uint16) for name in names]
        buffers = libe57.VectorSourceDestBuffer()
        for name, array in zip(names, arrays, strict=True):
            buffers.append(libe57.SourceDestBuffer(root.destImageFile(), name, array, len(array), True, True))
        reader = root["data3D"][0]["points"].reader(buffers)
        while reader.read():
            pass
        reader.close()
    return time.perf_counter() - start


def detect_cost(path, model):
    """Seconds and peak bytes of the whole command, from Python's start."""
    command = [sys.executable, "-m", "wallscan", "detect", path, *(["--model", model] if model else [])]
    # `pip install` leaves compiled bytecode, which not every development setup has.
    cached = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(path.with_name("bytecode"))}
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        command, env=os.environ | cached, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit("wallscan detect failed")
    return time.perf_counter() - start, peak


def speed(args):
    with tempfile.TemporaryDirectory() as folder:
        pose = Pose(scenery.rotation(33, 1.5), (2.0, 1.9, 1.45))
        scanner = scenery.Scanner(scenery.living_room(), pose, FARO_STEP_DEG)
        path = write_scan(Path(folder, "room.e57"), scanner)
        used = (*e57.CARTESIAN, *e57.BGR, "cartesianInvalidState")
        detect_cost(path, args.model)  # fills the caches of compiled code
        runs = [
            (
                libe57_seconds(path, (*used, "rowIndex", "columnIndex")),
                libe57_seconds(path, used),
                *detect_cost(path, args.model),
            )
            for _ in range(args.runs)
        ]
    all_s, used_s, detect_s, peak = map(statistics.median, zip(*runs, strict=True))
    print(f"{np.prod(scanner.shape) / 1e6:.1f} million points, median of {args.runs}\n")
    print("| What | Seconds | `detect` takes |\n|---|---|---|")
    print(f"| libE57, all nine fields | {all_s:.2f} | {detect_s / all_s:.2f} × |")
    print(f"| libE57, the seven that wallscan uses | {used_s:.2f} | {detect_s / used_s:.2f} × |")
    print(f"| `wallscan detect` | {detect_s:.2f} | {peak / 1e9:.2f} GB |")


def accuracy(args):
    detector = load_detector(args.model)
    scenes = [scenery.random_room(seed) for seed in range(args.rooms)]
    groups = {f"{args.rooms} furnished rooms": [(scene, (0.2, -0.1, 1.4), 15) for scene in scenes]}
    if args.nygade:
        real = nygade.Nygade(args.nygade)
        groups["Nygade"] = [(real, real.eye.translation_m, 40)]
    print("| E57 | Walls | Worst offset | Worst angle | Devices in place | Worst of those | Others found |")
    print("|---|---|---|---|---|---|---|")
    for name, cases in filter(lambda group: group[1], groups.items()):
        walls, errors_mm, others = [], [], 0
        for turn, (scene, position, reach_mm) in enumerate(cases):
            pose = Pose(scenery.rotation(200 + 47 * turn, 2), position)
            with tempfile.TemporaryDirectory() as folder:
                room = truth.only_room(
                    write_scan(Path(folder, "room.e57"), scenery.Scanner(scene, pose, args.step_deg))
                )
            results = [
                (wall, search_texture(detector, wall, pixels))
                for wall, pixels in (w.load() for w in room.walls)
            ]
            walls += truth.wall_errors(scene, [wall for wall, _ in results], pose)
            errors_mm += truth.device_errors_mm(scene.devices, found := truth.positions(results)).tolist()
            others += int((truth.device_errors_mm(found, scene.devices) > reach_mm).sum())
        near_mm, (offset_mm, angle_deg, _) = [mm for mm in errors_mm if mm <= reach_mm], np.max(walls, axis=0)
        print(
            f"| {name} | {len(walls)} | {offset_mm:.1f} mm | {angle_deg:.2f}° | "
            f"{len(near_mm)} of {len(errors_mm)} within {reach_mm} mm | "
            f"{max(near_mm, default=0):.1f} mm | {others} |"
        )
    if args.nygade:
        compare_textures(args.nygade, detector)


def compare_textures(folder, detector):
    print("\n| From the panorama | Correlation | Devices in the stored texture | In the new one | In both |")
    print("|---|---|---|---|---|")
    for scanned in truth.only_room(folder / "scan.json", mm_per_px=1).walls:
        correlation, stored, new, both = nygade.compare(folder, scanned, detector)
        print(f"| {scanned.wall.label} | {correlation:.4f} | {stored} | {new} | {both} |")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    parsers = {measure: commands.add_parser(measure.__name__) for measure in (resolution, speed, accuracy)}
    for measure, command in parsers.items():
        command.add_argument("--model", type=Path)
        command.set_defaults(measure=measure)
    parsers[resolution].add_argument("walls", type=Path)
    parsers[speed].add_argument("--runs", type=int, default=3)
    parsers[accuracy].add_argument("nygade", type=Path, nargs="?")
    parsers[accuracy].add_argument("--rooms", type=int, default=10)
    parsers[accuracy].add_argument("--step-deg", type=float, default=FARO_STEP_DEG)
    args = parser.parse_args()
    args.measure(args)


if __name__ == "__main__":
    main()
