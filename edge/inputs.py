"""From the paths that a user typed, textures and scans alike, to walls and their detections."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from edge.progress import Progress, silent
from edge.scans.reading.files import is_scan, scans_in
from edge.textures import find_textures
from edge.textures.scales import ScaleTable
from protocol.errors import WallscanError
from protocol.room import free_name

if TYPE_CHECKING:
    from edge.engine.batch import Searched, Source
    from edge.engine.detector import Detector
    from edge.scans.errors import ScanError
    from edge.scans.rooms import ScannedRoom


class Inputs:
    """In a folder of scans the images are panoramas, unless a `walls.csv` says that they are textures."""

    def __init__(
        self,
        paths: Iterable[Path],
        mm_per_px: float | None = None,
        bottom_mm: float | None = None,
        *,
        registered: bool = False,
        on_note: Callable[[str], object] = lambda _: None,
    ) -> None:
        scans, others = [], []
        for path in paths:
            found = []
            with suppress(OSError):  # no folder, or one of which `find_textures` will say what is wrong
                found = [path] if is_scan(path) else scans_in(path)
            scans += found
            if not found or (found != [path] and ScaleTable.path_in(path)):
                others.append(path)
        self.scans = list({scan.absolute(): scan for scan in scans}.values())
        self.textures = find_textures(others, mm_per_px, bottom_mm)
        self.count = len(self.textures)
        """Of walls, as far as the scans have been read."""
        self._registered, self._on_note = registered, on_note
        self._room_names: dict[str, str] = {}

    def rooms(self, progress: Progress, **options: float) -> Iterator["ScannedRoom | ScanError"]:
        """Each scan's room, under a name that no other has."""
        for path in self.scans:
            from edge.scans.rooms import read_rooms  # slow to import, and of no use for textures

            yield from map(
                self._listed, read_rooms(path, registered=self._registered, progress=progress, **options)
            )

    def search(
        self, detector: "Detector", workers: int, progress: Progress = silent
    ) -> Generator["Searched | WallscanError", None, None]:
        """Every wall, finished, or why a file or a scan gave none. One is searched while the next is made."""
        from edge.engine.batch import search_walls

        scanned = chain.from_iterable(map(_sources, self.rooms(progress)))
        return search_walls(detector, chain((texture.load for texture in self.textures), scanned), workers)

    def _listed(self, scanned: "ScannedRoom | ScanError") -> "ScannedRoom | ScanError":
        if isinstance(scanned, WallscanError):
            self.count += 1
            return scanned
        room, walls, notes = scanned
        self.count += len(walls)
        name = self._room_names.setdefault(room.scan, free_name(room.name, self._room_names.values()))
        for note in notes:
            self._on_note(f"{name}: {note}")
        room = replace(room, name=name)
        return scanned._replace(
            room=room, walls=[replace(each, wall=each.wall.in_room(room)) for each in walls]
        )


def _sources(scanned: "ScannedRoom | ScanError") -> list["Source"]:
    if isinstance(scanned, WallscanError):
        return [partial(_fail, scanned)]
    return [wall.load for wall in scanned.walls]


def _fail(error: WallscanError) -> NoReturn:
    raise error
