"""The daemon's memory on a wall of 100 m × 4 m, and over a long day with many peers. Linux only.

python benchmarks/memory.py
"""

import random
import re
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from benchmarks.processes import Served, keys_of, serving, write_room
from compiler.rendering.room import Frame, render_wall
from edge.dashboard.board import Board
from edge.sending import texture_upload
from edge.textures import find_textures
from protocol.client import Client
from protocol.feed import Feed
from protocol.upload import TileData, Upload, tile_rects
from protocol.wall import Wall

CORRIDORS = [(1.0, 1024, "rows"), (1.0, 1024, "random"), (1.0, 64, "random")]
PEERS = 8
MARKS_M2 = (1_000, 10_000)


def megabytes(daemon: Served, field: str) -> float:
    """`VmRSS` is what is resident now, and `VmHWM` the most that ever was."""
    found = re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{daemon.process.pid}/status").read_text())
    assert found
    return int(found[1]) * 1024 / 1e6


def corridor(folder: Path, mm_per_px: float, tile_px: int, order: str) -> None:
    """The same 2 m of wall, with a double socket, fifty times over."""
    stretch = render_wall(0, 2000, 4000, [Frame(1000, 3700, ["socket"] * 2)], mm_per_px).pixels
    period_px, twice = stretch.shape[1], np.hstack([stretch, stretch])
    wall = Wall("corridor", 50 * period_px, len(stretch), mm_per_px, 0.0)
    rects = list(tile_rects(wall.width_px, wall.height_px, tile_px))
    if order == "random":
        random.Random(0).shuffle(rects)

    def tiles() -> Iterator[TileData]:
        for rect in rects:
            yield TileData.raw(rect, twice[rect.top : rect.bottom, rect.left % period_px :][:, : rect.width])

    survey = folder / f"corridor-{tile_px}-{order}.sqlite"
    with serving(survey, "--workers", "2") as daemon, Client(daemon.address, keys=keys_of(survey)) as client:
        (outcome,) = client.send_all([Upload(wall, "corridor", tiles)])
        found = outcome.error or f"{len(outcome.detections.devices)} of 100"
        print(f"| {mm_per_px:g} | {tile_px} px | {order} | {found} | {megabytes(daemon, 'VmHWM'):.0f} MB |")
    survey.unlink()


def soak(folder: Path) -> None:
    """Half of the senders send files and half raw tiles. One monitor reads nothing until the end."""
    textures = find_textures([write_room(folder / "room")])
    kinds = [[texture_upload(texture, tile_px) for texture in textures] for tile_px in (None, 512)]
    survey, areas_m2, over = folder / "soak.sqlite", list[float](), threading.Event()
    readings: dict[int, tuple[float, float]] = {}

    def send(sender: int) -> None:
        def named(number: int) -> Upload:
            upload = kinds[sender % 2][number % len(textures)]
            return replace(upload, wall=replace(upload.wall, name=f"{sender}-{number}"))

        with Client(daemon.address, keys=keys_of(survey)) as client:
            for outcome in client.send_all(
                takewhile(lambda _: len(readings) < len(MARKS_M2), map(named, count()))
            ):
                assert not outcome.error, outcome.error
                areas_m2.append(outcome.wall.area_m2)
                for mark_m2 in MARKS_M2:
                    if mark_m2 not in readings and sum(areas_m2) >= mark_m2:
                        readings[mark_m2] = megabytes(daemon, "VmRSS"), megabytes(daemon, "VmHWM")

    def watch(monitor: int) -> None:
        board = Board()
        with Feed(daemon.address, keys=keys_of(survey)) as feed:
            while not over.is_set() or sum(s.status.finished for s in board.walls.values()) < len(areas_m2):
                if message := feed.receive(0.1):
                    board.apply(message)
                    if monitor == 0:
                        over.wait()

    with ExitStack() as stack:
        daemon = stack.enter_context(serving(survey, "--workers", "2"))
        pool = stack.enter_context(ThreadPoolExecutor(2 * PEERS))
        stack.callback(over.set)
        monitors = pool.map(watch, range(PEERS))
        list(pool.map(send, range(PEERS)))
        over.set()
        list(monitors)
    print(f"\n{PEERS} senders and {PEERS} monitors, one stalled. All saw all {len(areas_m2)} walls.\n")
    print("| After | Resident | Peak so far |\n|---|---|---|")
    for mark_m2, (resident_mb, peak_mb) in readings.items():
        print(f"| {mark_m2:,} m² | {resident_mb:.0f} MB | {peak_mb:.0f} MB |")


def main() -> None:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        print("| mm per pixel | Tiles | Order | Devices found | Peak memory |\n|---|---|---|---|---|")
        for case in CORRIDORS:
            corridor(Path(folder), *case)
        soak(Path(folder))


if __name__ == "__main__":
    main()
