"""Options that mean the same in every command that has them."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from edge.engine.detector import Detector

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


def add_texture_options(parser: argparse.ArgumentParser) -> None:
    """`paths`, `mm_per_px` and `bottom_mm`, as `edge.textures.find_textures` takes them."""
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a texture or a folder of them")
    add_scale_options(parser)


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
