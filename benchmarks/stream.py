"""The daemon against offline detection on the same files: throughput, latency and the dashboard's cost.

    python benchmarks/stream.py FOLDER

Sender and daemon share the cores that offline detection has to itself, so the sender's work counts too.
A last table gives the sender a core of its own.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import psutil

from benchmarks.processes import WALLSCAN, keys_of, serving
from compiler.native.loading import load_detector
from edge.daemon.assembly import Assembly, Piece
from edge.engine.batch import search_walls
from edge.engine.detector import Detector
from edge.engine.search import WallSearch
from edge.sending import texture_upload
from edge.survey import Survey
from edge.textures import Texture, find_textures
from protocol.client import Client
from protocol.detections import Detection
from protocol.feed import Feed
from protocol.upload import TileData, Upload, tile_rects
from protocol.wall import Wall

TILES_PX = (None, 2048, 1024, 512, 256, 64)
LATENCY_TILE_PX = 1024
UNSYNCED = (
    "import edge.survey.database as d, wallscan.cli;"
    "d.WRITER_SETTINGS += 'PRAGMA synchronous = OFF'; wallscan.cli.main()"
)
"""The product has no way to turn durability off, so the baseline for its cost is patched."""
DAEMONS = {
    "no sync": ((), (sys.executable, "-c", UNSYNCED)),
    "durable": ((), WALLSCAN),
    "durable, encrypted": (("--encrypt",), WALLSCAN),
}
RUNS = count()


def send(client: Client, textures: list[Texture], tile_px: int | None) -> None:
    run = next(RUNS)
    uploads = (texture_upload(replace(each, name=f"{run}/{each.name}"), tile_px) for each in textures)
    if errors := [outcome.error for outcome in client.send_all(uploads) if outcome.error]:
        raise RuntimeError(errors[0])


def detect(detector: Detector, textures: list[Texture], workers: int, survey: Survey | None = None) -> None:
    run = next(RUNS)
    sources = (replace(each, name=f"{run}/{each.name}").load for each in textures)
    for searched in search_walls(detector, sources, workers):
        if survey:
            survey.record_wall(*searched, detector.model)


def pin(cores: list[int]) -> None:
    for thread in psutil.Process().threads():
        with suppress(psutil.NoSuchProcess):
            psutil.Process(thread.id).cpu_affinity(cores)


def throughput(
    detector: Detector,
    textures: list[Texture],
    cores: list[int],
    sender_cores: list[int],
    rounds: int,
    folder: Path,
) -> None:
    pin(cores)
    workers = len(cores)
    area_m2 = sum(texture.load()[0].area_m2 for texture in textures)
    with ExitStack() as stack:
        kept = stack.enter_context(Survey(folder / f"{next(RUNS)}.sqlite", writing=True))
        jobs: dict[object, Callable[[], None]] = {
            "offline": partial(detect, detector, textures, workers),
            "kept": partial(detect, detector, textures, workers, kept),
        }
        for name, (options, program) in DAEMONS.items():
            survey = folder / f"{next(RUNS)}.sqlite"
            daemon = stack.enter_context(
                serving(survey, "--workers", str(workers), *options, program=program)
            )
            client = stack.enter_context(Client(daemon.address, keys=keys_of(survey)))
            send(client, textures[:3], 512)
            jobs |= {(tile_px, name): partial(send, client, textures, tile_px) for tile_px in TILES_PX}
        detect(detector, textures[:3], workers, kept)
        seconds = defaultdict(list)
        for _ in range(rounds):
            for key, job in jobs.items():
                pin(sender_cores if isinstance(key, tuple) else cores)
                started_at = time.perf_counter()
                job()
                seconds[key].append(time.perf_counter() - started_at)
    rates = {key: area_m2 / statistics.median(times) for key, times in seconds.items()}
    print(
        f"\nCores {cores}, the sender on {sender_cores}, {area_m2:.0f} m², median of {rounds}. "
        f"Offline: {rates['offline']:.0f} m²/s, or {rates['kept']:.0f} with a survey.\n"
    )
    print("| Tiles | " + " | ".join(f"{name}: m²/s (of offline)" for name in DAEMONS) + " | Cost of both |")
    print("|---" * (len(DAEMONS) + 2) + "|")
    for tile_px in TILES_PX:
        row = [rates[tile_px, name] for name in DAEMONS]
        cells = " | ".join(f"{rate:.0f} ({rate / rates['offline']:.0%})" for rate in row)
        print(
            f"| {f'{tile_px} px, raw' if tile_px else 'whole files'} | {cells} | {1 - row[-1] / row[0]:.0%} |"
        )


def last_tiles(
    detector: Detector, textures: list[Texture]
) -> tuple[dict[tuple[str, Detection], int], dict[Wall, float]]:
    """The number of the tile that settles each detection, and the seconds that each wall's search takes."""
    numbers, seconds = {}, {}
    for texture in textures:
        wall, pixels = texture.load()
        search = WallSearch(detector, wall)
        assembly = Assembly(search.grid.blocks, ())
        started_at = time.perf_counter()
        for number, rect in enumerate(tile_rects(wall.width_px, wall.height_px, LATENCY_TILE_PX)):
            for block, _ in assembly.add(Piece(rect, 0, None)):
                settled = search.settle(block, search.search(block, pixels[block.needs.slices]))
                numbers |= {(wall.name, found): number for found in settled}
        seconds[wall] = time.perf_counter() - started_at
    return numbers, seconds


def latency(detector: Detector, textures: list[Texture], folder: Path) -> None:
    """One worker at half load on every wall, from a detection's last tile to its event at a monitor."""
    numbers, seconds = last_tiles(detector, textures)
    seconds_per_px = {wall.name: taken / wall.rect.area_px for wall, taken in seconds.items()}
    sent_at: dict[tuple[str, int], float] = {}
    latencies_ms: list[float] = []
    own_tiles: list[float] = []
    survey = folder / "latency.sqlite"

    def paced(upload: Upload) -> Iterator[TileData]:
        for number, tile in enumerate(upload.tiles()):
            sent_at[upload.wall.name, number] = time.perf_counter()
            yield tile
            time.sleep(2 * seconds_per_px[upload.wall.name] * tile.rect.area_px)

    def listen(feed: Feed) -> None:
        while len(latencies_ms) < len(numbers):
            message, now = feed.receive(1), time.perf_counter()
            for news in message.walls if message else ():
                name = news.status.wall.name
                settled = [numbers[name, found] for found in news.detections if (name, found) in numbers]
                for waited_s in (now - sent_at[name, number] for number in settled):
                    latencies_ms.append(1000 * waited_s)
                    own_tiles.append(waited_s / (seconds_per_px[name] * LATENCY_TILE_PX**2))

    with ExitStack() as stack:
        address, keys = stack.enter_context(serving(survey, "--workers", "1")).address, keys_of(survey)
        terminal = {"TTY_COMPATIBLE": "1", "TTY_INTERACTIVE": "1", "COLORTERM": "truecolor", "TERM": "xterm"}
        dashboard = psutil.Popen(
            [*WALLSCAN, "monitor", "--to", address, "--keys", str(keys)],
            stdout=subprocess.DEVNULL,
            env=os.environ | terminal | {"COLUMNS": "80", "LINES": "24"},
        )
        stack.callback(dashboard.kill)
        client = stack.enter_context(Client(address, keys=keys))
        send(client, textures[:10], LATENCY_TILE_PX)
        listener = threading.Thread(
            target=listen, args=[stack.enter_context(Feed(address, keys=keys))], daemon=True
        )
        listener.start()
        time.sleep(2)  # the dashboard's start is not its running cost
        dashboard.cpu_percent()
        uploads = (texture_upload(texture, LATENCY_TILE_PX) for texture in textures)
        list(client.send_all(replace(upload, tiles=partial(paced, upload)) for upload in uploads))
        share = dashboard.cpu_percent()
        listener.join()
    median_ms, p99_ms = np.percentile(latencies_ms, [50, 99])
    print("\n| Detections | Search of a tile | Median latency | p99 | In its own tiles | Dashboard |")
    print("|---" * 6 + "|")
    tile_ms = 1000 * sum(seconds.values()) / sum(wall.rect.area_px for wall in seconds) * LATENCY_TILE_PX**2
    times = " | ".join(f"{ms:.1f} ms" for ms in (tile_ms, median_ms, p99_ms))
    print(f"| {len(numbers)} | {times} | {np.percentile(own_tiles, 99):.1f} | {share:.1f}% |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="textures with a walls.csv")
    parser.add_argument("--walls", type=int, default=20, help="how many to time, evenly spread")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    detector, textures = load_detector(), find_textures([args.folder])
    sample = textures[:: max(len(textures) // args.walls, 1)][: args.walls]
    cores = psutil.Process().cpu_affinity()[:2]
    with tempfile.TemporaryDirectory(
        dir="."
    ) as folder:  # the system's own may be in memory, where sync is free
        for own, senders in ((cores[:1], cores[:1]), (cores, cores), (cores[:1], cores[-1:])):
            throughput(detector, sample, own, senders, args.rounds, Path(folder))
        pin(cores)
        latency(detector, textures, Path(folder))


if __name__ == "__main__":
    main()
