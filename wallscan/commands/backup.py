"""Copy a survey safely, even while the daemon writes to it."""

import argparse
from pathlib import Path

from protocol.errors import WallscanError, printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("survey", type=Path, metavar="SURVEY")
    parser.add_argument("copy", type=Path, metavar="COPY", help="a new file, or a folder to put it in")


def run(args: argparse.Namespace) -> int:
    from edge.dashboard.words import survey_summary
    from edge.survey import Survey

    path = args.copy / args.survey.name if args.copy.is_dir() else args.copy
    with Survey(args.survey) as survey:
        if path.exists():
            raise WallscanError(f"{path} exists already: a backup never takes the place of a file")
        survey.copy_to(path)
    with Survey(path) as copy:
        print(f"Copied to {printable(str(path))}.", *survey_summary(copy), sep="\n")
    return 0
