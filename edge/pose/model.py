"""What is known of one object, and its file: a zip of a manifest and arrays. It holds no code."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.archive import MANIFEST, reading_archive, write_archive
from edge.pose.arrays import Reals
from edge.pose.regression import Basis
from edge.pose.sift.descriptors import LENGTH
from edge.pose.tracks import Tracks

FORMAT_VERSION = 1
"""Covers the meaning of a descriptor too."""
MAX_VIEWS = 180
DESCRIPTOR_LEVELS = 512

Method: TypeAlias = Literal["shape", "thesis"]
Positive: TypeAlias = Annotated[float, msgspec.Meta(gt=0, le=1000)]

_SIGHTING = np.dtype(
    [("track", "<u4"), ("view", "<u2"), ("place", "<c8"), ("arrow", "<c8"), ("descriptor", "u1", LENGTH)]
)


class _Manifest(msgspec.Struct):
    pose_format_version: int
    method: Method
    enlargement: Positive
    width_deg: Positive
    ridge: Positive
    azimuths_deg: Annotated[list[float], msgspec.Meta(min_length=3, max_length=MAX_VIEWS)]


@dataclass(frozen=True)
class PoseModel:
    method: Method
    enlargement: float
    """Of the training views. The tracks' places are in enlarged pixels."""
    azimuths_deg: Reals
    """Of the views: ascending, from 0 up to 360."""
    basis: Basis
    tracks: Tracks

    def save(self, path: Path | str) -> None:
        tracks, basis = self.tracks, self.basis
        manifest = _Manifest(
            FORMAT_VERSION,
            self.method,
            self.enlargement,
            basis.width_deg,
            basis.ridge,
            self.azimuths_deg.tolist(),
        )
        sightings = np.empty(len(tracks.views), _SIGHTING)
        sightings["track"], sightings["view"] = tracks.numbers, tracks.views
        sightings["place"], sightings["arrow"] = tracks.places, tracks.arrows
        sightings["descriptor"] = np.minimum(tracks.descriptors * DESCRIPTOR_LEVELS, 255).round()
        members = {MANIFEST: msgspec.json.encode(manifest), "sightings.bin": sightings.tobytes()}
        write_archive(Path(path), members)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with reading_archive(Path(path), "pose model", "pose_format_version", FORMAT_VERSION) as members:
            sightings = np.frombuffer(members["sightings.bin"], _SIGHTING)
            return cls._checked(msgspec.json.decode(members[MANIFEST], type=_Manifest), sightings)

    @classmethod
    def _checked(cls, manifest: _Manifest, sightings: NDArray[Any]) -> Self:
        """Kernels trust their indices, so a file must earn that trust."""
        azimuths_deg = np.array(manifest.azimuths_deg)
        numbers, views = sightings["track"].astype(np.intp), sightings["view"].astype(np.intp)
        places, arrows = sightings["place"].astype(complex), sightings["arrow"].astype(complex)
        if not (
            len(numbers)
            and numbers[0] == 0
            and np.isin(np.diff(numbers), (0, 1)).all()
            and views.max() < len(azimuths_deg)
            and np.bincount(numbers).max() <= len(azimuths_deg)
            and np.isfinite(places + arrows).all()
            and azimuths_deg[0] >= 0
            and (np.diff(azimuths_deg, append=360) > 0).all()
        ):
            raise ValueError("its tracks and views do not fit together")
        descriptors = (sightings["descriptor"] / DESCRIPTOR_LEVELS).astype(np.float32)
        tracks, basis = (
            Tracks(numbers, views, places, arrows, descriptors),
            Basis(manifest.width_deg, manifest.ridge),
        )
        return cls(manifest.method, manifest.enlargement, azimuths_deg, basis, tracks)


def is_pose_model(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "sightings.bin" in archive.namelist()
    except zipfile.BadZipFile:
        return False
