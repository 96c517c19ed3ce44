"""Build a model's native library, for this machine or for others."""

import argparse
from pathlib import Path

from edge.model.targets import TARGETS, host_target, library_suffix
from wallscan.progress import progress_bar


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", type=Path, metavar="MODEL", help="(default: the built-in one)")
    parser.add_argument(
        "--target",
        action="append",
        choices=TARGETS,
        metavar="T",
        help=f"one of {', '.join(TARGETS)}; may be repeated (default: this machine)",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="write the library here, with the target in its name if there are several (default: the cache)",
    )


def run(args: argparse.Namespace) -> int:
    from compiler.native.build import build_library
    from compiler.native.cache import cached_library
    from edge.model.file import Model
    from protocol.errors import WallscanError

    model = Model.load(args.model)
    if args.out and (
        args.out.suffix == ".model" or (args.model and args.out.resolve() == args.model.resolve())
    ):
        raise WallscanError(f"{args.out} is the name of a model: give the library another")
    targets = list(dict.fromkeys(args.target or [host_target()]))
    for target in targets:
        with progress_bar() as progress:
            progress(f"Compiling for {target}", targets.index(target), len(targets))
            path = args.out
            if path is None:
                path = cached_library(model.forests, target)
            else:
                if len(targets) > 1:
                    path = path.parent / f"{path.stem}-{target}{library_suffix(target)}"
                build_library(model.forests, target, path)
        checked = "checked against Treelite" if target == host_target() else "not checked: it cannot run here"
        print(f"{path} ({checked})")
    return 0
