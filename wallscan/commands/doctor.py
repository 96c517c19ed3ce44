"""Check, before fieldwork and without a network, that this machine is ready."""

import argparse
import shutil
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from protocol.address import DEFAULT_ADDRESS, Address
from protocol.errors import WallscanError, printable
from wallscan import options
from wallscan.messages import EXIT_FAILED

if TYPE_CHECKING:
    from edge.engine.detector import Detector

MIN_FREE_GB = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--listen",
        default=DEFAULT_ADDRESS,
        metavar="HOST:PORT",
        help="the daemon's address (default: %(default)s)",
    )
    parser.add_argument(
        "--folder", type=Path, default=Path(), metavar="DIR", help="where surveys will go (default: here)"
    )
    options.add_detector_options(parser)


def run(args: argparse.Namespace) -> int:
    checks: dict[str, Callable[[argparse.Namespace], str]] = {
        "port": _port_is_free,
        "disk": _disk_has_room,
        "model": _model_loads,
        "test wall": _wall_comes_out_right,
        "test scan": _scan_comes_out_right,
    }
    failures = 0
    for name, check in checks.items():
        try:
            verdict, detail = "ok", check(args)
        except (WallscanError, OSError) as error:
            verdict, detail = "FAILED", str(error)
            failures += 1
        print(f"{verdict:7}{name:10}{printable(detail)}", flush=True)
    return EXIT_FAILED if failures else 0


def _port_is_free(args: argparse.Namespace) -> str:
    address = Address.parse(args.listen)
    try:
        socket.create_server(address, family=socket.AF_INET6 if address.is_ipv6 else socket.AF_INET).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise WallscanError(f"cannot listen on {address}: {reason}") from None
    return f"{address} is free"


def _disk_has_room(args: argparse.Namespace) -> str:
    from edge.survey import Survey

    folder = args.folder.resolve()
    if not folder.is_dir():
        raise WallscanError(f"there is no folder {folder}")
    free_gb = shutil.disk_usage(folder).free / 1e9
    if free_gb < MIN_FREE_GB:
        raise WallscanError(f"{folder} has {free_gb:.1f} GB free; keep at least {MIN_FREE_GB}")
    with tempfile.TemporaryDirectory(dir=folder) as trial, Survey(Path(trial, "trial.sqlite"), writing=True):
        return f"{folder} takes a survey and has {free_gb:.0f} GB free"


def _model_loads(args: argparse.Namespace) -> str:
    from edge.model.targets import host_target

    classes = options.detector_from(args).model.manifest.classes
    return f"runs on {host_target()} and knows {', '.join(classes)}"


def _wall_comes_out_right(args: argparse.Namespace) -> str:
    from wallscan.rehearsal import rehearse_wall

    return rehearse_wall(_detector(args))


def _scan_comes_out_right(args: argparse.Namespace) -> str:
    from wallscan.rehearsal import rehearse_scan

    return rehearse_scan(_detector(args))


def _detector(args: argparse.Namespace) -> "Detector":
    try:
        return options.detector_from(args)
    except (WallscanError, OSError):
        raise WallscanError("needs the model") from None
