"""The model file: a zip of a manifest, Treelite checkpoints and arrays. It holds no code."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.archive import MANIFEST, reading_archive, write_archive
from edge.model.library import digest_of
from edge.model.manifest import FORMAT_VERSION, Manifest

DEFAULT_MODEL = Path(__file__).with_name("default.model")


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    forests: Mapping[str, bytes]
    """Treelite checkpoints with float32 thresholds and leaves, by name."""
    arrays: Mapping[str, NDArray[Any]]

    @cached_property
    def forests_digest(self) -> str:
        """Identifies what a native library is built from."""
        return digest_of(self.forests)

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """Read a model file; without a path, the one that ships with wallscan."""
        with reading_archive(path or DEFAULT_MODEL, "model", "format_version", FORMAT_VERSION) as members:

            def of_kind(suffix: str) -> dict[str, bytes]:
                return {
                    PurePosixPath(name).stem: data for name, data in members.items() if name.endswith(suffix)
                }

            arrays = {name: np.load(io.BytesIO(data)) for name, data in of_kind(".npy").items()}
            return cls(msgspec.json.decode(members[MANIFEST], type=Manifest), of_kind(".treelite"), arrays)

    def save(self, path: Path) -> None:
        members = {MANIFEST: msgspec.json.format(msgspec.json.encode(self.manifest))}
        members |= {f"forests/{name}.treelite": checkpoint for name, checkpoint in self.forests.items()}
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"arrays/{name}.npy"] = buffer.getvalue()
        write_archive(path, members)
