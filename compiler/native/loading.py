"""From a model file to a detector that is ready to run."""

from pathlib import Path

from compiler.native.cache import compile_forests
from edge.engine.detector import Detector
from edge.engine.loading import with_overrides
from edge.model.file import Model
from edge.model.library import load_library
from protocol.errors import WallscanError


def load_detector(
    model_path: Path | str | None = None,
    threshold: float | None = None,
    prior: Path | str | None = None,
    library: Path | str | None = None,
) -> Detector:
    """The built-in model unless `model_path` names another. `prior` is a TOML file, or "off"."""
    model = Model.load(Path(model_path) if model_path else None)
    return detector_for(with_overrides(model, threshold, prior), Path(library) if library else None)


def detector_for(model: Model, library: Path | None = None) -> Detector:
    """Without `library`, the cached one, which is built on first use."""
    forests = load_library(library, model.forests_digest) if library else compile_forests(model.forests)
    try:
        return Detector(model, forests)
    except KeyError as part:
        raise WallscanError(f"the model is damaged: it lacks {part}") from None
