"""Measures review, export and cable routes. Prints Markdown.

python -m benchmarks.handover scale    exports and the review page, at 500, 1,000 and 2,000 walls
python -m benchmarks.handover day      40 rendered rooms, from E57 to DXF, through `site` and `export`
python -m benchmarks.handover cables   routes against the exact shortest tree
"""

import argparse
import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from ezdxf.filemanagement import readfile

from edge.cables.routes import estimate_wiring, room_routes
from edge.cables.zones import Zones
from edge.exports.handover import Handover, export, writer_for
from edge.review.reading import Reader
from edge.survey import Survey
from edge.survey.album import Album
from protocol.room import Pose
from tests.handover import browser, surveys, trees
from tests.scans import scenery
from tests.scans.writing import write_scan

SUFFIXES = (".csv", ".json", ".wiregen.json", ".html", ".ifc", ".dxf")
PAGE_WALLS = 20
FOUND_WITHIN_M = 0.04


def processor_seconds(action, *args):
    start = time.process_time()
    result = action(*args)
    return time.process_time() - start, result


def scale(args, folder):
    print(f"| Walls | Reading | Cables | {' | '.join(SUFFIXES)} |\n{'|---' * (3 + len(SUFFIXES))}|")
    for suffix in SUFFIXES:
        writer_for(folder / f"out{suffix}")  # imports it
    for count in (args.walls // 4, args.walls // 2, args.walls):
        surveys.write_rooms(path := folder / f"{count}.sqlite", count // 4)
        with Survey(path) as survey:
            reading_s, building = processor_seconds(lambda: Reader(survey).building())
            cables_s, wiring = processor_seconds(estimate_wiring, building, Zones())
            handover = Handover(building, Album(survey), wiring)
            times_s = [processor_seconds(export, handover, folder / f"out{suffix}")[0] for suffix in SUFFIXES]
        cells = " | ".join(f"{1000 * s / count:.2f}" for s in (reading_s, cables_s, *times_s))
        print(f"| {count} | {cells} |", flush=True)
    print("\nMilliseconds of processor time for each wall.")
    if browser.CHROMIUM:
        review_page(path, count)


def review_page(path, count):
    def until_saved(key, signed):
        start = time.perf_counter()
        page.keyboard.press(key)
        page.wait_for_function("n => progress.textContent.startsWith(n + ' of')", arg=signed)
        page.wait_for_function("() => remarks.textContent.startsWith('not signed')")
        return 1000 * (time.perf_counter() - start)

    with browser.chromium() as chromium, browser.serving(path) as server:
        page, start = chromium.new_page(), time.perf_counter()
        page.goto(server.url)
        page.wait_for_selector("figure")
        opening_s = time.perf_counter() - start
        steps_ms = [until_saved("s", signed + 1) for signed in range(PAGE_WALLS)]
    print(
        f"\nOn {count} walls the review page opens in {opening_s:.1f} s. Signing off a wall and showing the "
        f"next takes {statistics.median(steps_ms):.0f} ms (median), and at most {max(steps_ms):.0f} ms."
    )


def day(args, folder):
    (scans := folder / "scans").mkdir()
    truth = {}
    for seed in range(args.rooms):
        scene, name = scenery.random_room(seed), f"Room {seed + 1}"
        pose = Pose(scenery.rotation(37 * seed, 0.5), (0.1, -0.1, 1.4))
        write_scan(scans / f"{name}.e57", scenery.Scanner(scene, pose, args.step))
        truth[name] = scene.devices
    survey, drawing, table = (folder / f"day.{suffix}" for suffix in ("sqlite", "dxf", "csv"))
    for command in (
        ["site", scans, "--once", "--plain", "--survey", survey, "--listen", "127.0.0.1:0"],
        ["export", survey, "--cables", "--out", drawing, table],
    ):
        start = time.perf_counter()
        line = [sys.executable, "-m", "wallscan", *command]
        subprocess.run(line, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        print(f"- `wallscan {command[0]}`: {time.perf_counter() - start:.1f} s", flush=True)
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    hits = sum(
        any(row["room"] == name and _shows(row, *device) for row in rows)
        for name, devices in truth.items()
        for device in devices
    )
    document = readfile(drawing)
    symbols = document.modelspace().query('INSERT[name ? ".*_PLAN" & layer != "E-CHCK"]')
    print(f"- {len({row['room'] for row in rows})} of {args.rooms} rooms have devices: {len(rows)} in all")
    print(f"- {hits} of {sum(map(len, truth.values()))} rendered devices are among them")
    print(f"- the DXF's plans have {len(symbols)} devices; audit errors: {len(document.audit().errors)}")
    print(f"- the survey takes {survey.stat().st_size / 1e6:.0f} MB")
    if args.keep:
        shutil.copy(survey, args.keep)


def _shows(row, label, position_m):
    found_m = [float(row[axis]) for axis in ("x_m", "y_m", "z_m")]
    return row["label"] == label and np.linalg.norm(found_m - position_m) < FOUND_WITHIN_M


def cables(args, _):
    print("| Devices | Rooms | Mean excess | Worst excess |\n|---|---|---|---|")
    for count in (3, 6, 8, 9, 10, 11):
        rooms = [trees.random_room(seed, count) for seed in range(args.rooms)]
        excess = [room_routes(walls, Zones()).length_mm / trees.shortest_mm(walls) - 1 for walls in rooms]
        print(f"| {count} | {args.rooms} | {np.mean(excess):.1%} | {max(excess):.1%} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=("scale", "day", "cables"))
    parser.add_argument("--walls", type=int, default=2000)
    parser.add_argument("--rooms", type=int, default=40)
    parser.add_argument("--step", type=float, default=0.1, help="of the rendered scans, in degrees")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="a copy of the day's survey")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        {"scale": scale, "day": day, "cables": cables}[args.measure](args, Path(folder))


if __name__ == "__main__":
    main()
