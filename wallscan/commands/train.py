"""Train a model from photographs, or teach one your own site or class."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from protocol.errors import WallscanError, printable
from wallscan import options
from wallscan.progress import progress_bar

if TYPE_CHECKING:
    from compiler.training.workers import Workshop
    from edge.model.file import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument(
        "--photos", type=Path, metavar="DIR", help="train a new model on these indoor photographs"
    )
    source.add_argument(
        "--labelled", type=Path, metavar="PATH", help="teach --model these labelled walls or patches"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", required=True, help="the model file to write")
    parser.add_argument("--recipe", metavar="NAME|FILE", help="with --photos: default, thesis or a TOML file")
    options.add_model_option(parser)
    parser.add_argument(
        "--mm-per-px", type=float, metavar="MM", help="the labelled walls' scale (default: from walls.csv)"
    )
    parser.add_argument("--seed", type=options.bounded(int, 0, 2**31 - 1), default=0, metavar="N")
    options.add_workers_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.labelled and args.recipe:
        raise WallscanError("--recipe goes with --photos; --labelled keeps the recipe of its --model")
    if args.photos and (args.model or args.mm_per_px):
        raise WallscanError("--model and --mm-per-px go with --labelled; --photos starts from nothing")

    import cv2

    from compiler.training.workers import Workshop
    from edge.files import require_writable

    require_writable(args.out)
    cv2.setNumThreads(0)
    with progress_bar() as progress:
        workshop = Workshop(args.seed, args.workers, progress)
        model = _from_photos(args, workshop) if args.photos else _from_labels(args, workshop)
    model.save(args.out)
    print(printable(f"Wrote {args.out}, which finds: {', '.join(model.manifest.classes)}"))
    return 0


def _from_photos(args: argparse.Namespace, workshop: "Workshop") -> "Model":
    from compiler.training.recipe import Recipe, checked_recipe, read_recipe

    table = read_recipe(args.recipe or "default")
    if table.get("judge") == "thesis":
        from compiler.thesis.training import train

        return train(table, args.photos, workshop.seed, workshop.progress, workshop.threads)
    recipe = checked_recipe(table, Recipe)

    from compiler.datasets.photos import load_photos
    from compiler.training.cascade import train_cascade

    return train_cascade(recipe, load_photos(args.photos, workshop.progress), workshop)


def _from_labels(args: argparse.Namespace, workshop: "Workshop") -> "Model":
    from compiler.datasets.reading import read_labelled
    from compiler.training.adapting import adapt
    from edge.model.file import Model

    adapted = adapt(Model.load(args.model), read_labelled(args.labelled, args.mm_per_px), workshop)
    for label, count in sorted(adapted.examples.items()):
        lost = adapted.out_of_reach[label]
        note = (
            f", of which {lost} are dismissed before the last forest and will still be missed" if lost else ""
        )
        print(printable(f"{label}: {count} examples{note}"))
    return adapted.model
