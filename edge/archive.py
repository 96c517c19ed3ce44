"""The zip that model files are: a JSON manifest with a format version, and other members."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec

from edge.files import replacing
from protocol.errors import WallscanError

MANIFEST = "manifest.json"
MAX_UNPACKED_BYTES = 2**29


def write_archive(path: Path, members: Mapping[str, bytes]) -> None:
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in sorted(members.items()):
            # A bare ZipInfo carries no date, so equal models are equal files.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)


@contextmanager
def reading_archive(path: Path, kind: str, version_key: str, newest: int) -> Iterator[dict[str, bytes]]:
    """The members by name. A `KeyError` or `ValueError` inside the block is reported as damage."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=dict)
            if (version := msgspec.convert(manifest[version_key], int)) > newest:
                raise WallscanError(
                    f"{path}: {kind} format {version} is newer than {newest}: upgrade wallscan"
                )
            members = {name: archive.read(name) for name in archive.namelist()}
        yield members
    except FileNotFoundError:
        raise WallscanError(f"{path}: no such model file") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError) as error:
        raise WallscanError(f"{path} is not a wallscan {kind}, or is damaged ({error})") from None
