"""Writing files so that a failure never damages what was there."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from protocol.errors import WallscanError


def file_name(name: str) -> str:
    """`name` as one part of a path on any system. Different names stay different."""
    return re.sub(r'[\x00-\x1f%<>:"/\\|?*]', lambda found: f"%{ord(found[0]):02X}", name)


def require_writable(path: Path) -> None:
    """Refuse an output path before the work that fills it, not after."""
    if path.is_dir():
        raise WallscanError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise WallscanError(f"cannot write {path}: there is no folder {path.parent}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path`, with the same suffix, that takes its place if the block succeeds."""
    require_writable(path)
    draft = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
