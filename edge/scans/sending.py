"""Sends scans to a daemon: their walls as they are projected, or why there are none."""

import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from edge.inputs import Inputs
from edge.progress import Progress
from edge.scans.errors import ScanError
from edge.scans.projection import ScannedWall
from edge.scans.rooms import ScannedRoom
from edge.scans.watching import FolderWatcher
from protocol.client import Client, Outcome
from protocol.room import Failure
from protocol.upload import TileData, Upload, source_of, tile_rects

TILE_PX = 768
POLL_S = 0.25
STALLED = "the file is incomplete, and its export or copy has stalled"


def wall_upload(scanned: ScannedWall, tile_px: int, *, replace: bool = False) -> Upload:
    """Each tile is projected when its turn comes, so that the search starts before projection ends."""
    wall = scanned.wall

    def tiles() -> Iterator[TileData]:
        for rect in sorted(tile_rects(wall.width_px, wall.height_px, tile_px)):
            yield TileData.raw(rect, scanned.tile(rect))

    assert wall.room
    return Upload(
        wall, source_of(repr((wall.room.scan, wall.mm_per_px, wall.place)).encode()), tiles, replace
    )


def send_scans(
    client: Client, inputs: Inputs, progress: Progress, tile_px: int | None = None, *, replace: bool = False
) -> Iterator[Outcome | ScanError]:
    send = partial(_send_room, client, tile_px or TILE_PX, replace)
    return chain.from_iterable(map(send, inputs.rooms(progress)))


def _send_room(
    client: Client, tile_px: int, replace: bool, scanned: ScannedRoom | ScanError
) -> Iterator[Outcome | ScanError]:
    if isinstance(scanned, ScanError):
        yield scanned
        client.report(scanned.failure)
    else:
        yield from client.send_all(wall_upload(wall, tile_px, replace=replace) for wall in scanned.walls)


def follow(
    watcher: FolderWatcher,
    client: Client,
    send: Callable[[Path], Iterator[Outcome | ScanError]],
    stop: threading.Event,
    *,
    once: bool = False,
) -> Iterator[list[Outcome | ScanError]]:
    """What came of each file, until told to `stop`, or with `once` until the folder holds nothing new."""
    failed: dict[Path, list[str]] = {}
    while not stop.is_set():
        if (news := watcher.poll()) is None:
            if once and not watcher.waiting:
                return
            client.idle(POLL_S)
            continue
        for room in {news.path.stem, *failed.pop(news.path, ())}:
            client.report(Failure(room, ""))
        if news.what == "stalled":
            stalled = ScanError(news.path, news.path.stem, STALLED)
            client.report(stalled.failure)
            yield [stalled]
        elif news.what == "ready":
            outcomes = list(send(news.path))
            failed[news.path] = [outcome.room for outcome in outcomes if isinstance(outcome, ScanError)]
            yield outcomes
