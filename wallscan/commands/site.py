"""A day on site in one terminal: the daemon, a watcher of the scanner's export folder, and the dashboard."""

import argparse
from pathlib import Path

from wallscan import options
from wallscan.commands import serve
from wallscan.stream_options import add_plain_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where the scans are exported to")
    parser.add_argument("--once", action="store_true", help="stop when the folder holds nothing new")
    options.add_registered_option(parser)
    add_plain_option(parser)
    serve.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from wallscan.fieldwork import run_site

    return run_site(args)
