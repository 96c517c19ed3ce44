"""Check a survey's devices and sign off its walls, on a page in the browser."""

import argparse
from contextlib import suppress
from pathlib import Path

from wallscan.messages import say
from wallscan.options import bounded


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("survey", type=Path, metavar="SURVEY")
    parser.add_argument(
        "--port",
        type=bounded(int, 0, 65535),
        default=0,
        metavar="N",
        help="on loopback (default: a free one)",
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the page's address")


def run(args: argparse.Namespace) -> int:
    import threading
    import webbrowser

    from edge.review.server import ReviewServer
    from edge.survey import Survey

    with Survey(args.survey) as survey, ReviewServer(survey, args.port) as server:
        print(server.url, flush=True)
        say("Each step is saved as you take it. Press Ctrl+C when you are done.")
        if not args.no_browser:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.serve_forever()
        server.lock.acquire()  # no request may be using the survey as it closes
    return 0
