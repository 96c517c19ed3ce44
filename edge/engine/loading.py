"""A user's own settings, laid over a model's. `compiler.native.loading.load_detector` applies them."""

import dataclasses
from pathlib import Path

from msgspec.structs import replace

from edge.model.file import Model
from edge.model.manifest import HeightPrior, Manifest
from edge.settings import checked, read_toml
from protocol.errors import WallscanError
from protocol.limits import HEIGHT_MM_RANGE

PRIOR_OFF = "off"


def with_overrides(model: Model, threshold: float | None = None, prior: Path | str | None = None) -> Model:
    """`model` with another threshold, or with the height prior of a TOML file, or with none ("off")."""
    manifest = model.manifest
    if threshold is not None:
        if not 0 <= threshold <= 1:
            raise WallscanError(f"the threshold is {threshold:g}, which is not between 0 and 1")
        manifest = replace(manifest, threshold=threshold)
    if prior is not None:
        heights = HeightPrior() if prior == PRIOR_OFF else _read_prior(Path(prior), manifest)
        manifest = replace(manifest, prior=heights)
    return dataclasses.replace(model, manifest=manifest)


def _read_prior(path: Path, manifest: Manifest) -> HeightPrior:
    """What the file leaves out stays as the model has it."""
    written = {"lowest": manifest.prior.lowest} | read_toml(path)
    prior = checked(written, HeightPrior, f"{path} is not a height prior")
    if unknown := prior.bands.keys() - manifest.classes:
        raise WallscanError(
            f"{path}: the model has no class {min(unknown)!r}, only {', '.join(manifest.classes)}"
        )
    low_mm, high_mm = HEIGHT_MM_RANGE
    if not all(low_mm <= band.centre_mm <= high_mm for bands in prior.bands.values() for band in bands):
        raise WallscanError(f"{path}: centre_mm must be between {low_mm:g} and {high_mm:g}")
    return replace(prior, bands=manifest.prior.bands | prior.bands)
