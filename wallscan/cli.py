"""The `wallscan` command: picks a subcommand and turns its errors into one line."""

import argparse
import atexit
import gc
import importlib
import io
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from protocol.errors import WallscanError
from wallscan import commands
from wallscan.messages import EXIT_FAILED, EXIT_INTERRUPTED, EXIT_USAGE, complain

_EXTRAS = {"torch": "train", "ifcopenshell": "ifc", "distributed": "dask"}
_EXTRAS |= dict.fromkeys(("lightgbm", "matplotlib", "sklearn", "yaml"), "learn")
"""Which extra installs each module that a plain installation leaves out."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message} (see `{self.prog} --help`)")
        raise SystemExit(EXIT_USAGE)


def build_parser(wanted: str = "") -> argparse.ArgumentParser:
    """With only the `wanted` command, if that is one: the others would slow its start."""
    parser = _Parser(prog="wallscan", description="Find sockets and light switches on walls.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    modules = {found.name.replace("_", "-"): found.name for found in pkgutil.iter_modules(commands.__path__)}
    for name in [wanted] if wanted in modules else modules:
        command = importlib.import_module(f"{commands.__name__}.{modules[name]}")
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    atexit.register(gc.freeze)  # or Python sweeps all of Numba's objects before it exits
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a Windows pipe cannot spell every wall's name
    try:
        args = build_parser(*argv[:1]).parse_args(argv)
        code = args.run(args)
        sys.stdout.flush()
        return code
    except BrokenPipeError:  # as after `| head`. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_FAILED
    except ModuleNotFoundError as error:
        if error.name not in _EXTRAS:
            raise
        complain(f'this needs {error.name}: run `pip install ".[{_EXTRAS[error.name]}]"` in the checkout')
        return EXIT_FAILED
    except MemoryError:
        complain("out of memory: try fewer --workers, or smaller files")
        return EXIT_FAILED
    except (WallscanError, OSError) as error:
        complain(error)
        return EXIT_FAILED
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
