"""Write a survey, as reviewed, to CSV, JSON, DXF, IFC, an HTML report or wiregen's input."""

import argparse
from pathlib import Path

from protocol.errors import WallscanError
from wallscan.messages import say
from wallscan.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("survey", type=Path, metavar="SURVEY")
    parser.add_argument(
        "--out",
        type=Path,
        action="extend",
        nargs="+",
        required=True,
        metavar="FILE",
        help="ending in .csv, .json, .dxf, .ifc, .html or .wiregen.json",
    )
    parser.add_argument("--cables", action="store_true", help="draw the likely cable routes (DXF and HTML)")
    parser.add_argument(
        "--zones", type=Path, metavar="FILE", help="installation zones, as TOML (default: DIN 18015-3)"
    )
    parser.add_argument(
        "--photos", action="store_true", help="put whole photographs of the walls in the HTML"
    )


def run(args: argparse.Namespace) -> int:
    from edge.cables.zones import Zones
    from edge.exports.handover import Handover, export, writer_for
    from edge.review.reading import Reader, one_moment
    from edge.survey import Survey
    from edge.survey.album import Album

    for path in args.out:
        writer_for(path)
    _require_sense(args)
    zones = Zones.load(args.zones) if args.zones else Zones()
    with Survey(args.survey) as survey, one_moment(survey), progress_bar(quiet_in_logs=True) as progress:
        building, wiring = Reader(survey).building(), None
        if args.cables:
            from edge.cables.routes import estimate_wiring

            wiring = estimate_wiring(building, zones)
        handover = Handover(building, Album(survey), wiring, args.photos)
        for done, path in enumerate(args.out):
            progress(f"Writing {path.name}", done, len(args.out))
            export(handover, path)
    walls = list(building.walls)
    counts = f"walls: {len(walls)}, devices: {sum(len(wall.devices) for wall in walls)}"
    for line in (f"Wrote {', '.join(map(str, args.out))} ({counts})", *handover.notes):
        say(line)
    return 0


def _require_sense(args: argparse.Namespace) -> None:
    suffixes = {path.suffix.lower() for path in args.out}
    if args.zones and not args.cables:
        raise WallscanError("--zones goes with --cables")
    if args.cables and not suffixes & {".dxf", ".html"}:
        raise WallscanError("--cables needs a .dxf or .html file to draw them in")
    if args.photos and ".html" not in suffixes:
        raise WallscanError("--photos needs an .html file")
    if args.survey.resolve() in {path.resolve() for path in args.out}:
        raise WallscanError(f"cannot write {args.survey}: it is the survey")
