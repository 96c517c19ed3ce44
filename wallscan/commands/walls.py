"""Write the walls of scans as textures, with their walls.csv."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from edge.files import file_name
from protocol.errors import WallscanError
from wallscan import options
from wallscan.messages import EXIT_FAILED, complain, say
from wallscan.progress import progress_bar

if TYPE_CHECKING:
    from edge.exports.table import Cell
    from edge.scans.advice import Coverage
    from protocol.wall import Wall

COLUMNS = ("file", "mm_per_px", "bottom_mm", "ceiling_mm", "room", "openings", "covered", "hidden", "coarse")
CORNERS = tuple(f"{end}_{axis}_m" for end in ("left", "right") for axis in "xyz")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scans", nargs="+", type=Path, metavar="SCAN", help="a scan, or a folder of them")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="made if need be")
    parser.add_argument(
        "--mm-per-px", type=options.bounded(float, 0.5, 10), default=2.0, metavar="MM", help="(default: 2)"
    )
    parser.add_argument("--replace", action="store_true", help="write over the textures and walls.csv in DIR")
    options.add_registered_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.dashboard.words import advice_lines
    from edge.exports.table import format_table, save_table
    from edge.inputs import Inputs
    from edge.scans.advice import Site
    from edge.textures import images_in, write_image
    from edge.textures.scales import ScaleTable

    inputs = Inputs(args.scans, registered=args.registered, on_note=say)
    if inputs.textures:
        raise WallscanError(
            f"{inputs.textures[0].path} is no scan: give an E57 file, or orthogen's scan JSON"
        )
    if args.out.exists() and not args.replace and (ScaleTable.path_in(args.out) or images_in(args.out)):
        raise WallscanError(f"{args.out} holds pictures already: choose another folder, or give --replace")
    written: dict[str, Wall] = {}
    failed = False
    with progress_bar(quiet_in_logs=True) as progress:
        for scanned in inputs.rooms(progress, mm_per_px=args.mm_per_px):
            if isinstance(scanned, WallscanError):
                complain(scanned)
                failed = True
                continue
            args.out.mkdir(parents=True, exist_ok=True)
            for done, (wall, pixels) in enumerate((each.load() for each in scanned.walls), 1):
                write_image(args.out / (file := f"{file_name(wall.name)}.png"), pixels)
                written[file] = wall
                progress(f"Projecting {scanned.room.name}", done, len(scanned.walls))
    if written:
        site = Site(written.values())
        rows = (_row(file, wall, site.coverage(wall)) for file, wall in written.items())
        save_table(args.out / "walls.csv", format_table(COLUMNS + CORNERS, rows))
        for line in advice_lines(written.values()):
            say(line)
    return EXIT_FAILED if failed else 0


def _row(file: str, wall: "Wall", coverage: "Coverage") -> list["Cell"]:
    assert wall.room and wall.place
    width_mm, height_mm = wall.size_mm
    corners_m = wall.room.pose.apply(wall.place.on_wall_m([0, width_mm], height_mm))
    measures = [round(number, 4) for number in (*coverage, *corners_m.ravel().tolist())]
    return [file, wall.mm_per_px, wall.bottom_mm, wall.ceiling_mm, wall.room.name, *measures]
