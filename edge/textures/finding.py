"""From the paths that a user typed to named textures with scales."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from edge.textures.images import images_in, read_image
from edge.textures.scales import Scale, ScaleTable
from protocol.errors import WallscanError
from protocol.limits import check_wall
from protocol.wall import Pixels, Wall


@dataclass(frozen=True)
class Texture:
    path: Path
    name: str
    """The file's name, after as many folders as it takes to tell it from the others."""
    mm_per_px: float | None = None
    bottom_mm: float | None = None
    ceiling_mm: float | None = None
    problem: str | None = None
    """Why `load` will fail, where that is known already."""

    def load(self) -> tuple[Wall, Pixels]:
        if self.problem or self.mm_per_px is None:
            raise WallscanError(self.problem or f"{self.path} has no scale")
        pixels = read_image(self.path)
        height_px, width_px = pixels.shape[:2]
        wall = Wall(self.name, width_px, height_px, self.mm_per_px, self.bottom_mm, self.ceiling_mm)
        try:
            check_wall(wall)
        except WallscanError as error:
            raise WallscanError(f"{self.path}: {error}") from None
        return wall, pixels


def find_textures(
    paths: Iterable[Path], mm_per_px: float | None = None, bottom_mm: float | None = None
) -> list[Texture]:
    """The textures at `paths`, each once. Measurements given here overrule `walls.csv`.

    A bad path, file or row becomes a texture that fails to load, so it cannot cost the others their results.
    """
    check_wall(Wall("any", 1, 1, 1 if mm_per_px is None else mm_per_px, bottom_mm))
    given = Scale(mm_per_px, bottom_mm)
    table_in = cache(ScaleTable)
    found: dict[Path, Texture] = {}
    for path in map(Path, paths):
        try:
            textures = list(_textures_at(path, given, table_in))
        except (WallscanError, OSError) as error:
            textures = [Texture(path, path.name, problem=str(error))]
        for texture in textures:
            found.setdefault(Path(os.path.abspath(texture.path)), texture)  # noqa: PTH100 (links keep their names)
    names = _distinct_names(found)
    return [replace(texture, name=names[path]) for path, texture in found.items()]


def _textures_at(path: Path, given: Scale, table_in: Callable[[Path], ScaleTable]) -> Iterator[Texture]:
    if not path.exists():
        raise WallscanError(f"{path}: no such file or folder")
    files, table = (images_in(path), table_in(path)) if path.is_dir() else ([path], table_in(path.parent))
    if not files:
        raise WallscanError(f"{path} holds no JPEG, PNG, TIFF or WebP files")
    if table.path is None and given.mm_per_px is None:
        raise WallscanError(f"{path} has no scale: give --mm-per-px, or put a walls.csv beside the textures")
    for file in files:
        yield _texture(file, given, table)
    for row in table.rows_without(files) if path.is_dir() else ():
        name = row.text("file")
        yield Texture(path / name, name, problem=str(row.error(f"there is no texture {name}")))


def _texture(file: Path, given: Scale, table: ScaleTable) -> Texture:
    try:
        listed = table.scale_of(file)
    except WallscanError as error:
        return Texture(file, file.name, problem=str(error))
    scale = Scale(*(theirs if ours is None else ours for ours, theirs in zip(given, listed, strict=True)))
    if scale.mm_per_px is None:
        return Texture(
            file, file.name, problem=f"{file} has no scale in {table.path}: add it, or give --mm-per-px"
        )
    return Texture(file, file.name, *scale)


def _distinct_names(paths: Iterable[Path]) -> dict[Path, str]:
    namesakes = defaultdict(list)
    for path in paths:
        namesakes[path.name].append(path)
    names: dict[Path, str] = {}
    for group in namesakes.values():
        depth = 1
        while len({path.parts[-depth:] for path in group}) < len(group):
            depth += 1
        names |= {path: "/".join(path.parts[-depth:]) for path in group}
    return names
