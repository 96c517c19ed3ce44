"""Why a scan gave no room."""

from pathlib import Path

from protocol.errors import WallscanError, printable
from protocol.room import Failure


class ScanError(WallscanError):
    """Of one scan or, if `room` is the file's own name, perhaps of the whole file."""

    def __init__(self, path: Path, room: str, reason: str) -> None:
        super().__init__(path, room, reason)
        self.path, self.room, self.reason = path, printable(room), printable(reason)

    @property
    def failure(self) -> Failure:
        return Failure(self.room, self.reason)

    def __str__(self) -> str:
        return f"{self.path}{'' if self.room == self.path.stem else f', {self.room}'}: {self.reason}"
