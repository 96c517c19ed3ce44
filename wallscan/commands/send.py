"""Stream wall textures to a daemon, and collect their detections."""

import argparse
import math
from collections.abc import Iterator

from protocol.errors import WallscanError
from wallscan import options
from wallscan.commands.detect import report
from wallscan.messages import EXIT_FAILED, complain, say
from wallscan.progress import progress_bar
from wallscan.stream_options import add_client_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_texture_options(parser)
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
    add_client_options(parser)


def run(args: argparse.Namespace) -> int:
    from edge.exports.table import require_table_path
    from edge.sending import texture_upload
    from edge.textures import find_textures
    from protocol.client import Client
    from protocol.upload import Upload

    if args.out:
        require_table_path(args.out)
    textures = find_textures(args.paths, args.mm_per_px, args.bottom_mm)
    finished, problems = {}, []

    def fail(problem: str) -> None:
        if problem not in problems:
            complain(problem)
        problems.append(problem)

    def uploads() -> Iterator[Upload]:
        for texture in textures:
            try:
                yield texture_upload(texture, args.tile, replace=args.replace)
            except (WallscanError, OSError) as error:
                fail(str(error))

    def on_wait(problem: str) -> None:
        say(f"Waiting: {problem}")

    with Client(args.to, keys=args.keys, patience_s=args.wait, on_wait=on_wait) as client:
        try:
            with progress_bar(quiet_in_logs=True) as progress:
                for wall, detections, error in client.send_all(uploads()):
                    if error:
                        fail(f"{wall.name}: {error}")
                    else:
                        finished[wall.name] = wall, detections
                    progress("Sending", len(finished) + len(problems), len(textures))
        except WallscanError as failure:
            fail(f"{failure}; {len(finished)} of {len(textures)} walls are finished")
    if results := [finished[texture.name] for texture in textures if texture.name in finished]:
        report(results, args)
    return EXIT_FAILED if problems else 0
