"""Watch a daemon's walls and detections, live."""

import argparse
from contextlib import suppress

from wallscan.stream_options import add_client_options, add_plain_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_client_options(parser)
    add_plain_option(parser)


def run(args: argparse.Namespace) -> int:
    from rich.console import Console

    from edge.dashboard.watch import Watch
    from protocol.feed import Feed

    console = Console()
    with Feed(args.to, keys=args.keys) as feed, suppress(KeyboardInterrupt):
        watch = Watch(feed, args.wait)
        if args.plain or not console.is_interactive:
            watch.print_lines()
        else:
            watch.show(console)
    return 0
