"""From a room's size and the scanner's step: how finely its walls will be seen, and where to stand."""

import argparse
import math
from pathlib import Path

from protocol.errors import WallscanError
from wallscan.options import bounded

FULL_RESOLUTION_DEG = 360 / 40_960
RESOLUTIONS = {f"1/{divisor}": divisor * FULL_RESOLUTION_DEG for divisor in (1, 2, 4, 5, 8, 10, 16, 20, 32)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, meaning in (
        ("length", "west to east"),
        ("width", "south to north"),
        ("height", "floor to ceiling"),
    ):
        parser.add_argument(
            name, type=bounded(float, 0.5, 100), metavar=name.upper(), help=f"metres, {meaning}"
        )
    setting = parser.add_mutually_exclusive_group()
    setting.add_argument(
        "--resolution", choices=RESOLUTIONS, default="1/4", help="a Faro's (default: %(default)s)"
    )
    setting.add_argument(
        "--step-deg", type=bounded(float, 0.001, 1), metavar="DEG", help="or any scanner's step"
    )
    parser.add_argument(
        "--scanner-height",
        type=bounded(float, 0, 100),
        default=1.5,
        metavar="M",
        help="(default: %(default)s)",
    )
    parser.add_argument(
        "--at",
        type=float,
        nargs=2,
        action="append",
        metavar=("EAST", "NORTH"),
        help="a station, in metres from the south-west corner; may be repeated (default: the best ones)",
    )
    parser.add_argument("--out", type=Path, metavar="FILE.png", help="the picture (default: a new plan.png)")


def run(args: argparse.Namespace) -> int:
    from edge.scans.advice import WORTH_A_SCAN_SHARE
    from edge.scans.planning import Plan, draw_plan
    from edge.scans.resolution import COARSEST_MM
    from edge.textures import IMAGE_SUFFIXES, write_image
    from protocol.room import free_name

    out = args.out or Path(free_name("plan", (path.stem for path in Path().glob("plan*.png"))) + ".png")
    if out.suffix.lower() not in IMAGE_SUFFIXES:
        raise WallscanError(f"cannot write {out}: the name must end in .png or .jpg")
    if args.scanner_height > args.height:
        raise WallscanError("the scanner is above the ceiling: give a lower --scanner-height")
    if not all(0 < east < args.length and 0 < north < args.width for east, north in args.at or ()):
        raise WallscanError("--at must lie inside the room")
    step_deg = args.step_deg or RESOLUTIONS[args.resolution]
    plan = Plan(args.length, args.width, args.height, math.radians(step_deg), args.scanner_height)
    spots = args.at or plan.best_spots(WORTH_A_SCAN_SHARE)
    write_image(out, draw_plan(plan, spots))
    print(
        f"Steps of {step_deg:.3f}°, from", " and ".join(f"({east:.1f}, {north:.1f})" for east, north in spots)
    )
    print("wall   fewest points/cm²  widest spacing  too coarse or unseen")
    for wall in (walls := plan.forecast(spots)):
        seen = wall.points_per_cm2 > 0
        fewest, widest_mm = wall.points_per_cm2[seen].min(), wall.spacings_mm[seen].max()
        print(f"{wall.name:5}  {fewest:17.2f}  {widest_mm:11.1f} mm  {wall.untrusted:20.0%}")
    enough = max(wall.untrusted for wall in walls) <= WORTH_A_SCAN_SHARE
    verdict = "That is enough" if enough else "That is NOT enough: scan more finely, or from more places"
    print(f"{verdict}. The detector is trusted up to {COARSEST_MM:g} mm between points. Picture: {out}")
    return 0
