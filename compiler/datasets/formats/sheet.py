"""What every format boils down to: pictures, each with its boxes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from edge.textures import images_in
from edge.textures.scales import name_key
from protocol.errors import WallscanError


class Box(NamedTuple):
    source: str
    """The file and row, for messages."""
    label: str
    x: float
    y: float
    width: float | None = None
    height: float | None = None

    @classmethod
    def between(cls, source: str, label: str, left: float, top: float, right: float, bottom: float) -> "Box":
        return cls(source, label, (left + right) / 2, (top + bottom) / 2, right - left, bottom - top)


@dataclass
class Sheet:
    image: Path
    boxes: list[Box] = field(default_factory=list)
    relative: bool = False
    """Boxes are in fractions of the picture's sides, not in pixels."""
    size_px: tuple[int, int] | None = None
    """The width and height that the labels were drawn on, where the format says."""
    patch: bool = False


def folders_under(root: Path) -> list[Path]:
    """`root`, and two levels of folders below it: as deep as `train/images` and `images/train` lie."""
    below = (path for pattern in ("*", "*/*") for path in sorted(root.glob(pattern)) if path.is_dir())
    return [
        root,
        *(path for path in below if not any(p.startswith(".") for p in path.relative_to(root).parts)),
    ]


def files_under(root: Path, suffix: str) -> list[Path]:
    paths = (path for folder in folders_under(root) for path in sorted(folder.iterdir()))
    return [path for path in paths if path.suffix.lower() == suffix and not path.name.startswith(".")]


class Pictures:
    """Finds the picture that a label file names, with or without its suffix and its folders."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self.paths = [path for folder in folders for path in images_in(folder)]
        self._named: dict[str, list[Path]] = defaultdict(list)
        for path in self.paths:
            for name in (path.name, path.stem):
                self._named[name_key(name)].append(path)

    def find(self, name: str, source: str) -> Path:
        found, parts = self._named.get(name_key(name), []), PureWindowsPath(name).parts
        if len(found) > 1:
            found = [path for path in found if path.parts[-len(parts) :] == parts] or found
        if not found:
            raise WallscanError(f"{source}: there is no picture {name!r}")
        if len(found) > 1:
            raise WallscanError(f"{source}: {name!r} could be {found[0]} or {found[1]}")
        return found[0]
