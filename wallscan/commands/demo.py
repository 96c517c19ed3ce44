"""See it work: stream a rendered room to a daemon, and watch the dashboard."""

import argparse

from wallscan.options import add_model_option
from wallscan.stream_options import add_plain_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_plain_option(parser)
    add_model_option(parser)


def run(args: argparse.Namespace) -> int:
    from rich.console import Console

    from wallscan.demonstration import demonstrate

    console = Console()
    demonstrate(args.model, None if args.plain or not console.is_interactive else console)
    return 0
