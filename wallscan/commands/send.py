"""Stream scans or wall textures to a daemon, and collect their detections."""

import argparse
import math
import signal
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from edge.progress import Progress
from protocol.errors import WallscanError
from wallscan import options
from wallscan.commands.detect import report
from wallscan.messages import EXIT_FAILED, complain, say
from wallscan.progress import progress_bar
from wallscan.stream_options import add_client_options

if TYPE_CHECKING:
    from edge.inputs import Inputs
    from edge.scans.errors import ScanError
    from protocol.client import Client, Outcome
    from protocol.detections import Detections
    from protocol.upload import Upload
    from protocol.wall import Wall


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_options(parser)
    options.add_table_options(parser)
    parser.add_argument(
        "--tile",
        type=options.bounded(int, 1, math.inf),
        metavar="PX",
        help="send raw square tiles of this side (default: each JPEG or PNG as it is)",
    )
    parser.add_argument(
        "--replace", action="store_true", help="take the place of different walls with the same names"
    )
    parser.add_argument(
        "--watch", action="store_true", help="PATH is a folder: send each scan as it appears, until Ctrl-C"
    )
    add_client_options(parser)


def run(args: argparse.Namespace) -> int:
    from edge.exports.table import require_table_path
    from protocol.client import Client

    if args.out:
        require_table_path(args.out)
    if args.watch and len(args.paths) > 1:
        raise WallscanError("--watch takes one folder")
    inputs = None if args.watch else options.inputs_from(args)
    patience_s = math.inf if args.watch else args.wait
    with Client(
        args.to, keys=args.keys, patience_s=patience_s, on_wait=lambda why: say(f"Waiting: {why}")
    ) as client:
        sending = _Sending(client, args)
        if inputs is None:
            sending.watch(args.paths[0])
        else:
            sending.send(inputs)
    if sending.finished:
        report(sending.finished.values(), args)
    return EXIT_FAILED if sending.problems and not args.watch else 0


class _Sending:
    def __init__(self, client: "Client", args: argparse.Namespace) -> None:
        self.finished: dict[object, tuple[Wall, Detections]] = {}
        self.problems: list[str] = []
        self._client, self._args = client, args

    def send(self, inputs: "Inputs") -> None:
        try:
            with progress_bar(quiet_in_logs=True) as progress:
                for outcome in chain(self._textures(inputs), self._scans(inputs, progress)):
                    self._take(outcome)
                    progress("Sending", len(self.finished) + len(self.problems), inputs.count)
        except WallscanError as failure:
            self._fail(f"{failure}; {len(self.finished)} of {inputs.count} walls are finished")
        order = {texture.name: number for number, texture in enumerate(inputs.textures)}
        self.finished = dict(
            sorted(self.finished.items(), key=lambda item: order.get(item[1][0].name, len(order)))
        )

    def watch(self, folder: Path) -> None:
        from edge.dashboard.words import advice_lines
        from edge.exports.table import write_csv
        from edge.scans.sending import follow
        from edge.scans.watching import FolderWatcher

        def send(path: Path) -> Iterator["Outcome | ScanError"]:
            with progress_bar(quiet_in_logs=True) as progress:
                yield from self._scans(options.inputs_from(self._args, [path]), progress)

        watcher = FolderWatcher(folder)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        say(f"Watching {folder}. Ctrl-C stops.")
        with suppress(KeyboardInterrupt):
            for outcomes in follow(watcher, self._client, send, threading.Event()):
                self.problems.clear()
                for line in advice_lines(filter(None, map(self._take, outcomes))):
                    say(line)
                try:
                    if self._args.out:
                        write_csv(self._args.out, self.finished.values(), doubtful=self._args.doubtful)
                except OSError as error:  # as while a spreadsheet has it open
                    complain(error)

    def _textures(self, inputs: "Inputs") -> Iterator["Outcome"]:
        from edge.sending import texture_upload

        def uploads() -> Iterator["Upload"]:
            for texture in inputs.textures:
                try:
                    yield texture_upload(texture, self._args.tile, replace=self._args.replace)
                except (WallscanError, OSError) as error:
                    self._fail(str(error))

        return self._client.send_all(uploads())

    def _scans(self, inputs: "Inputs", progress: Progress) -> Iterator["Outcome | ScanError"]:
        if inputs.scans:
            from edge.scans.sending import send_scans

            yield from send_scans(self._client, inputs, progress, self._args.tile, replace=self._args.replace)

    def _take(self, outcome: "Outcome | ScanError") -> "Wall | None":
        if isinstance(outcome, WallscanError) or outcome.error:
            self._fail(
                str(outcome)
                if isinstance(outcome, WallscanError)
                else f"{outcome.wall.name}: {outcome.error}"
            )
            return None
        wall, detections, _ = outcome
        self.finished[wall.room and wall.room.scan, wall.label] = wall, detections
        return wall

    def _fail(self, problem: str) -> None:
        if problem not in self.problems:
            complain(problem)
        self.problems.append(problem)
