"""Find the devices in scans or on wall textures, without a daemon."""

import argparse
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from edge.files import file_name
from protocol.errors import WallscanError
from wallscan import options
from wallscan.messages import EXIT_FAILED, complain, print_table, say
from wallscan.progress import progress_bar

if TYPE_CHECKING:
    from edge.engine.batch import Searched
    from edge.engine.detector import Detector
    from edge.exports.table import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_input_options(parser)
    options.add_table_options(parser)
    parser.add_argument("--survey", type=Path, metavar="FILE", help="also record the walls in this survey")
    parser.add_argument("--draw", type=Path, metavar="DIR", help="write each texture with its devices marked")
    parser.add_argument("--maps", type=Path, metavar="DIR", help="write each class's response map")
    options.add_detector_options(parser)
    options.add_workers_option(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="search on this Dask cluster; needs --survey")


def run(args: argparse.Namespace) -> int:
    from edge.exports.table import require_table_path
    from edge.scans.errors import ScanError

    if args.out:
        require_table_path(args.out)
    if args.scheduler:
        return _on_cluster(args)
    inputs = options.inputs_from(args)
    _require_apart([args.draw, args.maps], {texture.path.parent for texture in inputs.textures})
    detector = options.detector_from(args)
    results, problems = [], set()
    with ExitStack() as resources:
        if args.survey:
            from edge.survey import Survey

            survey = resources.enter_context(Survey(args.survey, writing=True))
        progress = resources.enter_context(progress_bar(quiet_in_logs=True))
        outcomes = inputs.search(detector, args.workers, progress)
        for done, outcome in enumerate(resources.enter_context(closing(outcomes)), 1):
            progress("Searching", done, inputs.count)
            try:
                if isinstance(outcome, WallscanError):
                    raise outcome
                results.append((outcome.wall, outcome.detections))
                if args.survey:
                    survey.record_wall(*outcome, detector.model)
                _write_pictures(outcome, detector, args.draw, args.maps)
            except (WallscanError, OSError) as error:
                if args.survey and isinstance(error, ScanError):
                    survey.record_failure(error.failure)
                if str(error) not in problems:
                    problems.add(str(error))
                    complain(error)
    if results:
        report(results, args)
    return EXIT_FAILED if problems else 0


def _on_cluster(args: argparse.Namespace) -> int:
    if not args.survey or args.draw or args.maps:
        raise WallscanError("--scheduler needs --survey, which it resumes, and takes no --draw or --maps")

    from wallscan.archive import detect_on_cluster

    results, failed = detect_on_cluster(args)
    if results:
        report(results, args)
    return EXIT_FAILED if failed else 0


def report(results: "Results", args: argparse.Namespace) -> None:
    """Write or print the table, as `options.add_table_options` asked, then sum it up."""
    from edge.counting import plural, tally
    from edge.exports.table import detections_table, save_table
    from edge.scans.merging import merged

    results = merged(results)
    table = detections_table(results, doubtful=args.doubtful)
    if args.out:
        save_table(args.out, table)
    else:
        print_table(table)
    area = f"{plural(len(results), 'wall')}, {sum(wall.area_m2 for wall, _ in results):.1f} m²"
    say(f"{area}: {tally(detection for _, found in results for detection in found)}")
    if scanned := [wall for wall, _ in results if wall.room]:
        from edge.dashboard.words import advice_lines

        for line in advice_lines(scanned):
            say(line)


def _require_apart(folders: list[Path | None], texture_folders: set[Path]) -> None:
    """Pictures written among the textures would be taken for walls next time."""
    for folder in filter(None, folders):
        if folder.resolve() in {other.resolve() for other in texture_folders}:
            raise WallscanError(f"{folder} holds the textures: write the pictures to another folder")
        if folder.is_file():
            raise WallscanError(f"{folder} is a file, not a folder")


def _write_pictures(searched: "Searched", detector: "Detector", draw: Path | None, maps: Path | None) -> None:
    from edge.textures import write_image

    pictures = {}
    name = file_name(searched.wall.name)
    if draw:
        from edge.exports.drawing import draw_detections

        pictures[draw / f"{name}-found.jpg"] = draw_detections(*searched)
    if maps:
        from edge.vision.thesis.response import response_maps

        for label, picture in response_maps(detector, searched.wall, searched.pixels).items():
            pictures[maps / f"{name}-{file_name(label)}.png"] = picture
    for path, picture in pictures.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_image(path, picture)
