"""`wallscan site`: a daemon, a sender and a monitor in one process."""

import argparse
import math
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from rich.console import Console

from edge.daemon.server import Daemon
from edge.dashboard.board import Board
from edge.dashboard.watch import Watch
from edge.dashboard.words import survey_summary
from edge.inputs import Inputs
from edge.scans.errors import ScanError
from edge.scans.sending import follow, send_scans
from edge.scans.watching import FolderWatcher
from edge.survey import dated_path
from protocol.address import Address
from protocol.client import PATIENCE_S, Client, Outcome
from protocol.errors import printable
from protocol.feed import Feed
from wallscan.messages import EXIT_FAILED, say
from wallscan.options import detector_from

LAST_WORDS_S = 5.0
"""How long a stop waits for the room that is being sent."""


class _Sender(threading.Thread):
    def __init__(self, args: argparse.Namespace, *, on_screen: bool) -> None:
        super().__init__(daemon=True)
        self.stop, self.failed = threading.Event(), Future[bool]()
        self.address, self.notes = "", list[str]()
        self._args, self._watcher, self._reading = args, FolderWatcher(args.folder), ""
        self._on_note = self.notes.append if on_screen else say

    def caption(self) -> str:
        return self._reading or (self.notes[-1] if self.notes else f"Watching {self._args.folder}")

    def run(self) -> None:
        try:
            with Client(self.address, keys=self._args.keys, patience_s=math.inf) as client:
                files = follow(
                    self._watcher,
                    client,
                    lambda path: self._send(client, path),
                    self.stop,
                    once=self._args.once,
                )
                errors = [
                    isinstance(each, ScanError) or each.error for outcomes in files for each in outcomes
                ]
            self.failed.set_result(any(errors))
        except KeyboardInterrupt:
            self.failed.set_result(False)
        except Exception as error:
            self.failed.set_exception(error)

    def _send(self, client: Client, path: Path) -> Iterator[Outcome | ScanError]:
        self.notes.clear()
        inputs = Inputs([path], registered=self._args.registered, on_note=self._on_note)
        for outcome in send_scans(client, inputs, self._progress):
            if isinstance(outcome, Outcome) and outcome.error:
                self._on_note(f"{outcome.wall.name}: {outcome.error}")
            yield outcome
        self._reading = ""

    def _progress(self, stage: str, done: int, total: int) -> None:
        if self.stop.is_set():
            raise KeyboardInterrupt
        self._reading = f"{stage}: {done / total:.0%}"


def run_site(args: argparse.Namespace) -> int:
    console = Console()
    on_screen = console.is_interactive and not args.plain
    sender, path = _Sender(args, on_screen=on_screen), args.survey or dated_path()
    listen, detector = Address.parse(args.listen), detector_from(args)
    with Daemon(detector, path, listen, workers=args.workers, encrypt=args.encrypt, keys=args.keys) as daemon:
        sender.address = str(daemon.address.from_here)
        with ExitStack() as stack:
            for interrupt in (signal.SIGINT, signal.SIGTERM):
                stack.callback(
                    signal.signal, interrupt, signal.signal(interrupt, lambda *_: sender.stop.set())
                )
            stack.enter_context(daemon.in_background())
            feed = stack.enter_context(Feed(sender.address, keys=args.keys))
            sender.start()
            stack.callback(sender.join, LAST_WORDS_S)
            stack.callback(sender.stop.set)

            def over(_: Board) -> bool:
                return sender.stop.is_set() or sender.failed.done()

            if on_screen:
                Watch(feed, PATIENCE_S, over).show(console, sender.caption)
            else:
                Watch(feed, PATIENCE_S, over).print_lines()
        print(f"Survey: {printable(str(path))}", *survey_summary(daemon.survey), sep="\n")
    failed = sender.failed.done() and sender.failed.result()
    return EXIT_FAILED if failed and args.once else 0
