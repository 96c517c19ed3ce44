"""Notices when a scan in a folder is fully written, and when it or its panorama changes."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from edge.scans.reading import e57
from edge.scans.reading.files import E57, ORTHOGEN, panoramas_for, scans_in
from edge.textures import images_in
from protocol.errors import WallscanError

QUIET_S = 1.0
"""A file that has not changed for this long is taken to be closed."""
STALLED_S = 30.0

Stamp: TypeAlias = tuple[int, int, int]


class News(NamedTuple):
    path: Path
    what: Literal["ready", "stalled", "gone"]


class FolderWatcher:
    """Polls, which unlike the system's notifications works on memory cards and network shares too."""

    def __init__(self, folder: Path, clock: Callable[[], float] = time.monotonic) -> None:
        if not folder.is_dir():
            raise WallscanError(f"{folder}: no such folder to watch")
        self.folder, self._clock = folder, clock
        self.waiting = False
        """Whether the last poll met a file that is still being written."""
        self._since: dict[Path, tuple[Stamp, float]] = {}
        self._settled: dict[Path, Stamp] = {}
        self._told: dict[Path, object] = {}

    def poll(self) -> News | None:
        """The newest scan first: that is the room in which the surveyor is waiting."""
        self.waiting = False
        try:
            paths = sorted(scans_in(self.folder), key=lambda path: -path.stat().st_mtime)
        except OSError:  # a card that has been pulled out may come back
            self.waiting = True
            return None
        for path in self._told.keys() - paths:
            del self._told[path]
            return News(path, "gone")
        states = {}
        for path in paths:  # all of them, so that their quiet times run together
            with suppress(OSError):
                states[path] = self._state(path)
        for path, state in states.items():
            if state and state != self._told.get(path):
                self._told[path] = state
                return News(path, state[0])
        return None

    def _state(self, path: Path) -> tuple[Literal["ready", "stalled"], object] | None:
        stamp, quiet_s = self._quiet(path)
        if _unfinished(path):
            self.waiting |= quiet_s < STALLED_S
            return ("stalled", stamp) if quiet_s >= STALLED_S else None
        companions = set(filter(None, map(self._settled_stamp, _companions(path, stamp))))
        self.waiting |= quiet_s < QUIET_S
        return ("ready", (stamp, companions)) if quiet_s >= QUIET_S else None

    def _settled_stamp(self, path: Path) -> Stamp | None:
        """A panorama that is being written is no news yet, and does not hold up its scan."""
        stamp, quiet_s = self._quiet(path)
        if quiet_s >= QUIET_S:
            self._settled[path] = stamp
        self.waiting |= quiet_s < QUIET_S
        return self._settled.get(path)

    def _quiet(self, path: Path) -> tuple[Stamp, float]:
        """Timed by our own clock, since a copy keeps the date of its original."""
        status = path.stat()
        stamp = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        if path not in self._since or self._since[path][0] != stamp:
            self._since[path] = stamp, self._clock()
        return stamp, self._clock() - self._since[path][1]


def _unfinished(path: Path) -> bool:
    try:
        if path.suffix.lower() == E57:
            e57.require_whole(path)
    except (e57.IncompleteError, PermissionError):  # Windows locks a file while it is copied
        return True
    except WallscanError:
        pass
    return False


def _companions(path: Path, stamp: Stamp) -> Iterator[Path]:
    if path.suffix.lower() == ORTHOGEN:
        yield from images_in(path.parent)
        yield from path.parent.glob("*.[Jj][Ss][Oo][Nn]")
    elif path.suffix.lower() == E57:
        names = _scan_names(path, stamp)
        for name in names:
            yield from panoramas_for(path, name, alone=len(names) == 1)


@lru_cache(maxsize=1024)
def _scan_names(path: Path, _stamp: Stamp) -> list[str]:
    try:
        with e57.opened(path) as root:
            return [e57.text(scan, "name") for scan in e57.children(root, "data3D")]
    except WallscanError:
        return []  # reading it will say why
