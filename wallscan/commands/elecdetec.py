"""Train or detect with ElecDetec's flags, ini file and result files."""

import argparse
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from protocol.errors import WallscanError
from wallscan import options
from wallscan.messages import EXIT_FAILED, complain, say
from wallscan.progress import progress_bar

if TYPE_CHECKING:
    from compiler.elecdetec.settings import Ini

USUAL_INI = Path("config.ini")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-m", "--mode", required=True, choices=("train", "detect"))
    parser.add_argument(
        "-d", "--dir", required=True, type=Path, help="patches to train on, or textures at 1 mm per pixel"
    )
    parser.add_argument(
        "-c", "--config", type=Path, metavar="MODEL", help="the model file (default: the built-in one)"
    )
    parser.add_argument("-i", "--ini", type=Path, help=f"the settings (default: {USUAL_INI}, if it exists)")
    options.add_workers_option(parser)


def run(args: argparse.Namespace) -> int:
    from compiler.elecdetec.models import model_path
    from compiler.elecdetec.settings import read_ini

    ini_path = args.ini or (USUAL_INI if USUAL_INI.exists() else None)
    ini = read_ini(ini_path) if ini_path else None
    model_file = model_path(args.config) if args.config else None
    if args.mode == "train":
        return _train(args.dir, model_file, ini, args.workers)
    return _detect(args.dir, model_file, ini, args.workers)


def _train(folder: Path, model_file: Path | None, ini: "Ini | None", workers: int) -> int:
    from compiler.elecdetec.settings import default_ini
    from compiler.elecdetec.training import train_from_patches
    from edge.files import require_writable

    if model_file is None:
        raise WallscanError("training needs -c, the model file to write")
    require_writable(model_file)
    with progress_bar() as progress:
        train_from_patches(folder, ini or default_ini(), progress, workers).save(model_file)
    say(f"Wrote {model_file}")
    return 0


def _detect(folder: Path, model_file: Path | None, ini: "Ini | None", workers: int) -> int:
    from compiler.elecdetec.models import load_model
    from compiler.elecdetec.results import ResultWriter
    from compiler.elecdetec.settings import default_ini
    from compiler.native.loading import detector_for
    from edge.engine.batch import search_walls
    from edge.engine.loading import with_overrides
    from edge.model.file import Model
    from edge.textures import Texture

    model = load_model(model_file) if model_file else Model.load()
    ini = ini or default_ini(model.manifest.threshold)
    paths, settings = ini.common.pictures_in(folder), ini.detection
    lowest = min((settings.detection_default_threshold, *settings.detection_label_thresholds))
    detector = detector_for(with_overrides(model, lowest))
    writer, counts = ResultWriter(folder, settings, detector), []
    outcomes = search_walls(detector, (Texture(path, path.name, mm_per_px=1).load for path in paths), workers)
    with progress_bar(quiet_in_logs=True) as progress, closing(outcomes):
        for done, (path, outcome) in enumerate(zip(paths, outcomes, strict=True), 1):
            try:
                if isinstance(outcome, WallscanError):
                    raise outcome
                counts.append(writer.write(path, outcome))
            except (WallscanError, OSError) as error:
                complain(error)
            progress("Searching", done, len(paths))
    say(f"{sum(counts)} objects in {len(counts)} of {len(paths)} pictures, written to {writer.folder}")
    return 0 if len(counts) == len(paths) else EXIT_FAILED
