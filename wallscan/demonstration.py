"""The demo: a daemon, a sender and a monitor in one process, talking over a real socket."""

import os
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.console import Console

from compiler.datasets.labelled import IGNORE, LabelledWall
from compiler.native.loading import load_detector
from compiler.rendering.room import render_room
from edge.counting import counted, tally
from edge.daemon.server import Daemon
from edge.dashboard.board import Board
from edge.dashboard.screen import draw
from edge.dashboard.watch import Watch
from edge.engine.search import search_texture
from protocol.address import Address
from protocol.client import PATIENCE_S, Client
from protocol.errors import WallscanError
from protocol.feed import Feed
from protocol.upload import TileData, Upload, cut_tiles

ROOM_SEED = 0
TILE_PX = 256
SECONDS_PER_WALL = 2.5
CAPTION = "Demo: this room is rendered, not scanned, and is sent slowly enough to watch."


def demonstrate(model: Path | None, console: Console | None) -> None:
    """On `console` as a dashboard, or without one as lines."""
    print("Compiling the model. The first time takes a while.", flush=True)
    detector = load_detector(model)
    print("Rendering a room. It is rendered, not scanned: real walls are harder.", flush=True)
    room = render_room(ROOM_SEED)
    search_texture(detector, room[0].wall, room[0].pixels)  # so that no tile waits for Numba's compiler
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        daemon = Daemon(
            detector, folder / "demo.sqlite", Address("127.0.0.1", 0), workers=os.cpu_count() or 1
        )
        address = str(stack.enter_context(stack.enter_context(daemon).in_background()).address)
        feed = stack.enter_context(Feed(address))
        sender, hurry = stack.enter_context(ThreadPoolExecutor(1)), threading.Event()
        stack.callback(hurry.set)
        sending = sender.submit(_send, address, room, SECONDS_PER_WALL if console else 0, hurry)

        def over(board: Board) -> bool:
            if sending.done():
                sending.result()
            return sum(state.status.finished for state in board.walls.values()) == len(room)

        watch = Watch(feed, PATIENCE_S, over)
        if console:
            watch.show(console, lambda: CAPTION)
            height = min(console.height - 2, 24)  # the last frame stays, above the verdict and the prompt
            console.print(draw(watch.board, feed, console.width, height, CAPTION), height=height)
        else:
            watch.print_lines()
    found = tally(found for state in watch.board.walls.values() for found in state.detections)
    labels = (mark.label for labelled in room for mark in labelled.marks if mark.label != IGNORE)
    print(f"Found {found}. The rendered room has {counted(labels)}.")


def _send(address: str, room: list[LabelledWall], seconds_per_wall: float, hurry: threading.Event) -> None:
    def paced(labelled: LabelledWall) -> Iterator[TileData]:
        """In columns from the left, as a scanner turns."""
        tiles = sorted(cut_tiles(labelled.pixels, TILE_PX), key=lambda tile: tile.rect)
        for tile in tiles:
            hurry.wait(seconds_per_wall / len(tiles))
            yield tile

    uploads = (replace(Upload.of(each.wall, each.pixels), tiles=partial(paced, each)) for each in room)
    with Client(address) as client:
        for wall, _, error in client.send_all(uploads):
            if error:
                raise WallscanError(f"{wall.name}: {error}")
