"""Run the daemon: tiles in, detections out, everything kept in a survey."""

import argparse
import signal
from pathlib import Path

from protocol.address import DEFAULT_ADDRESS, Address
from protocol.errors import printable
from wallscan.options import add_detector_options, add_workers_option, detector_from
from wallscan.stream_options import add_keys_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        default=DEFAULT_ADDRESS,
        metavar="HOST:PORT",
        help="beyond loopback, only paired devices get in (default: %(default)s)",
    )
    parser.add_argument(
        "--survey", type=Path, metavar="FILE", help="a survey to make or carry on (default: a new, dated one)"
    )
    parser.add_argument("--encrypt", action="store_true", help="encrypt and require pairing on loopback too")
    add_keys_option(parser)
    add_detector_options(parser)
    add_workers_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.daemon.server import Daemon
    from edge.dashboard.words import survey_summary
    from edge.survey import dated_path

    address, path = Address.parse(args.listen), args.survey or dated_path()
    with Daemon(
        detector_from(args), path, address, workers=args.workers, encrypt=args.encrypt, keys=args.keys
    ) as daemon:
        for interrupt in (signal.SIGINT, signal.SIGTERM):
            signal.signal(interrupt, lambda *_: daemon.stop())
        access = ", encrypted, for paired devices" if daemon.encrypted else ""
        print(f"Listening on {daemon.address}{access}. Survey: {printable(str(path))}", flush=True)
        daemon.run()
        print(*survey_summary(daemon.survey), sep="\n")
    return 0
