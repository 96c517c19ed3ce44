"""Options that the daemon and its clients share."""

import argparse
import math
from pathlib import Path

from protocol.address import DEFAULT_ADDRESS
from wallscan.options import bounded


def add_keys_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--keys",
        type=Path,
        metavar="FILE",
        help="this machine's keys (default: in the user's settings folder)",
    )


def add_client_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--to", default=DEFAULT_ADDRESS, metavar="HOST:PORT", help="the daemon (default: %(default)s)"
    )
    parser.add_argument(
        "--wait",
        type=bounded(float, 1, math.inf),
        default=60.0,
        metavar="SECONDS",
        help="how long to wait for the daemon; inf never gives up (default: 60)",
    )
    add_keys_option(parser)


def add_plain_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--plain", action="store_true", help="print lines, as in a pipe, not the dashboard")
