"""Options that mean the same in every command that has them."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from wallscan.messages import say

if TYPE_CHECKING:
    from edge.engine.detector import Detector
    from edge.inputs import Inputs

Number = TypeVar("Number", int, float)

MAX_WORKERS = 256


def bounded(kind: type[Number], low: float, high: float) -> Callable[[str], Number]:
    """An argparse type for a number from `low` to `high`."""

    def number(text: str) -> Number:
        value = kind(text)
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return value

    return number


def add_input_options(parser: argparse.ArgumentParser) -> None:
    """What `inputs_from` reads."""
    parser.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a scan, a texture, or a folder of either"
    )
    add_scale_options(parser)
    add_registered_option(parser)


def inputs_from(args: argparse.Namespace, paths: Sequence[Path] = ()) -> "Inputs":
    from edge.inputs import Inputs

    return Inputs(
        paths or args.paths, args.mm_per_px, args.bottom_mm, registered=args.registered, on_note=say
    )


def add_registered_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--registered",
        action="store_true",
        help="the poses of all the scans are in one frame (default: only those within one E57 file)",
    )


def add_scale_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--mm-per-px", type=float, metavar="MM", help="the textures' scale (default: from walls.csv)"
    )
    parser.add_argument(
        "--bottom-mm",
        type=float,
        metavar="MM",
        help="height of the textures' lower edge above the floor (default: from walls.csv)",
    )


def add_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE.csv", help="the detections (default: printed)")
    parser.add_argument("--doubtful", action="store_true", help='list the "check this" candidates too')


def add_model_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FILE", help="a model file (default: the built-in one)")


def add_detector_options(parser: argparse.ArgumentParser) -> None:
    """What `detector_from` reads."""
    add_model_option(parser)
    parser.add_argument(
        "--library", type=Path, metavar="FILE", help="the model's library (default: built on first use)"
    )
    parser.add_argument(
        "--threshold",
        type=bounded(float, 0, 1),
        metavar="P",
        help="the lowest score that counts as a device (default: the model's)",
    )
    parser.add_argument(
        "--prior", metavar="FILE|off", help="usual mounting heights, as a TOML file (default: the model's)"
    )


def detector_from(args: argparse.Namespace) -> "Detector":
    from compiler.native.loading import load_detector

    return load_detector(args.model, args.threshold, args.prior, args.library)


def add_workers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=bounded(int, 1, MAX_WORKERS),
        default=os.cpu_count() or 1,
        metavar="N",
        help="threads that search (default: one a core)",
    )
