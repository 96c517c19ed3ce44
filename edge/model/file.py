"""The model file: a zip of a manifest, Treelite checkpoints and arrays. It holds no code."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.files import replacing
from edge.model.library import digest_of
from edge.model.manifest import FORMAT_VERSION, Manifest
from protocol.errors import WallscanError

DEFAULT_MODEL = Path(__file__).with_name("default.model")
MAX_UNPACKED_BYTES = 2**30


class _Versioned(msgspec.Struct):
    format_version: int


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
        path = path or DEFAULT_MODEL
        try:
            with zipfile.ZipFile(path) as archive:
                return cls._unpack(archive)
        except FileNotFoundError:
            raise WallscanError(f"{path}: no such model file") from None
        except WallscanError as error:
            raise WallscanError(f"{path}: {error}") from None
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError) as error:
            raise WallscanError(f"{path} is not a wallscan model, or is damaged ({error})") from None

    @classmethod
    def _unpack(cls, archive: zipfile.ZipFile) -> Self:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise WallscanError(f"the model unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
        text = archive.read("manifest.json")
        version = msgspec.json.decode(text, type=_Versioned).format_version
        if version > FORMAT_VERSION:
            raise WallscanError(
                f"model format {version} is newer than this wallscan's ({FORMAT_VERSION}): upgrade wallscan"
            )

        def members(suffix: str) -> dict[str, bytes]:
            names = (name for name in archive.namelist() if name.endswith(suffix))
            return {PurePosixPath(name).stem: archive.read(name) for name in names}

        arrays = {name: np.load(io.BytesIO(data)) for name, data in members(".npy").items()}
        return cls(msgspec.json.decode(text, type=Manifest), members(".treelite"), arrays)

    def save(self, path: Path) -> None:
        members = {"manifest.json": msgspec.json.format(msgspec.json.encode(self.manifest))}
        members |= {f"forests/{name}.treelite": checkpoint for name, checkpoint in self.forests.items()}
        for name, array in self.arrays.items():
            np.save(buffer := io.BytesIO(), array, allow_pickle=False)
            members[f"arrays/{name}.npy"] = buffer.getvalue()
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, data in sorted(members.items()):
                # A bare ZipInfo carries no date, so equal models are equal files.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
