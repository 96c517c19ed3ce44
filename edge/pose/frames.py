"""Reads a folder's `angles.csv`."""

from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from edge.tables import read_table
from protocol.errors import WallscanError

ANGLES_FILE = "angles.csv"
MAX_ANGLE_DEG = 720


@dataclass(frozen=True)
class Frame:
    path: Path
    azimuth_deg: float


def frames_in(folder: Path) -> list[Frame]:
    table = folder / ANGLES_FILE
    if not table.is_file():
        problem = f"has no {ANGLES_FILE} (file,azimuth_deg)" if folder.is_dir() else "is not a folder"
        raise WallscanError(f"{folder} {problem}")
    frames: dict[Path, Frame] = {}
    for row in read_table(table, ("file", "azimuth_deg")):
        azimuth_deg = row.number("azimuth_deg", -MAX_ANGLE_DEG, MAX_ANGLE_DEG)
        name = row.text("file").replace("\\", "/")
        spellings = name, normalize("NFC", name), normalize("NFD", name)  # macOS spells umlauts its own way
        path = next((folder / one for one in spellings if (folder / one).is_file()), None)
        if path is None:
            raise row.error(f"there is no file {row.text('file')!r}")
        if frames.setdefault(path, Frame(path, azimuth_deg)).azimuth_deg != azimuth_deg:
            raise row.error(f"{row.text('file')} already has another angle")
    return list(frames.values())
