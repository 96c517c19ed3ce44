"""Learn an object from photos at known angles, then tell its angle from one photo."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from edge.files import require_writable
from protocol.errors import WallscanError
from wallscan.messages import EXIT_FAILED, complain, print_table, say
from wallscan.progress import progress_bar

if TYPE_CHECKING:
    from edge.pose.recogniser import Pose
    from protocol.wall import Pixels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action")
    purpose = "Learn one object from pictures at known angles."
    train = actions.add_parser("train", help=purpose, description=purpose)
    train.add_argument("folder", type=Path, metavar="DIR", help="pictures, and angles.csv (file,azimuth_deg)")
    train.add_argument(
        "--out", required=True, type=Path, metavar="MODEL", help="the file to write: NAME.pose"
    )
    train.add_argument(
        "--method",
        choices=("shape", "thesis"),
        default="shape",
        help="thesis uses the features' descriptors alone; shape, the default, uses their places too",
    )
    purpose = "Say whether a learnt object is in each picture, where, and how it is turned."
    estimate = actions.add_parser("estimate", help=purpose, description=purpose)
    estimate.add_argument("model", type=Path, metavar="MODEL", help="a model, or a folder of them")
    estimate.add_argument(
        "paths", nargs="+", type=Path, metavar="IMAGE", help="a picture or a folder of them"
    )
    estimate.add_argument("--out", type=Path, metavar="FILE.csv", help="the poses (default: printed)")
    estimate.add_argument("--draw", type=Path, metavar="DIR", help="write each picture with its matches")
    estimate.add_argument("--plot", type=Path, metavar="DIR", help="write each picture's likelihood by angle")


def run(args: argparse.Namespace) -> int:
    return _train(args) if args.action == "train" else _estimate(args)


def _train(args: argparse.Namespace) -> int:
    from edge.pose.model import is_pose_model
    from edge.pose.spans import gaps_deg
    from wallscan.pose import train

    require_writable(args.out)
    if args.out.exists() and args.out.stat().st_size and not is_pose_model(args.out):
        raise WallscanError(f"cannot write {args.out}: it exists, and is not a pose model")
    with progress_bar() as progress:
        model = train(args.folder, args.method, progress)
    model.save(args.out)
    say(
        f"Wrote {args.out}: {len(model.tracks)} tracks through {len(model.azimuths_deg)} views "
        f"(sigma {model.basis.width_deg:g}°, lambda {model.basis.ridge:g})"
    )
    if gaps := gaps_deg(model.tracks, model.azimuths_deg):
        say("No angle can be given " + ", or ".join(f"from {low:g}° to {high:g}°" for low, high in gaps))
    return 0


def _estimate(args: argparse.Namespace) -> int:
    from edge.exports.table import require_table_path, save_table
    from edge.pose.frames import ANGLES_FILE
    from edge.pose.recogniser import Recogniser
    from edge.pose.table import poses_table
    from edge.textures import read_image

    if args.out:
        require_table_path(args.out)
        if args.out.name.lower() == ANGLES_FILE:
            raise WallscanError(f"cannot write {args.out}: that name is kept for the training angles")
    paths = _pictures_at(args.paths)
    recogniser, poses, names = Recogniser.load(args.model), [], Counter[str]()
    for folder in filter(None, (args.draw, args.plot)):
        folder.mkdir(parents=True, exist_ok=True)
    failed = False
    with progress_bar(quiet_in_logs=True) as progress:
        for done, path in enumerate(paths, 1):
            try:
                pixels = read_image(path)
                pose = recogniser.estimate(pixels)
                poses.append((str(path), pose))
                names[stem := path.stem.casefold()] += 1
                name = path.stem if names[stem] == 1 else f"{path.stem}-{done}"
                _write_pictures(name, pixels, pose, args.draw, args.plot)
            except (WallscanError, OSError) as error:
                complain(error)
                failed = True
            progress("Estimating", done, len(paths))
    if poses:
        if args.out:
            save_table(args.out, poses_table(poses))
        else:
            print_table(poses_table(poses))
        say(f"An angle for {sum(not pose.reason for _, pose in poses)} of {len(paths)} pictures")
    return EXIT_FAILED if failed else 0


def _pictures_at(paths: list[Path]) -> list[Path]:
    from edge.textures import images_in

    pictures = []
    for path in paths:
        if not (found := images_in(path) if path.is_dir() else [path]):
            raise WallscanError(f"{path} holds no pictures")
        pictures += found
    return pictures


def _write_pictures(name: str, pixels: "Pixels", pose: "Pose", draw: Path | None, plot: Path | None) -> None:
    from edge.pose.drawing import draw_matches, plot_likelihood
    from edge.textures import write_image

    if draw:
        write_image(draw / f"{name}-matches.jpg", draw_matches(pixels, pose))
    if plot:
        write_image(plot / f"{name}-likelihood.png", plot_likelihood(pose))
