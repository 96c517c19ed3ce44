"""Which files are scans, and which pictures belong to them."""

import re
from pathlib import Path

from edge.textures import images_in
from edge.textures.scales import name_key

E57, FARO, ORTHOGEN = ".e57", ".fls", ".json"
_PANORAMA_ENDING = re.compile(r"[ _.-]*(pano|panorama|colou?r)$")
_SCAN_KEY = re.compile(rb'"(scans|poseInformation)"\s*:')
MAX_JSON_BYTES = 64 * 2**20


def is_scan(path: Path) -> bool:
    """By its name alone. Faro's own scans are often folders."""
    suffix = path.suffix.lower()
    return suffix == FARO or (suffix in (E57, ORTHOGEN) and not path.is_dir())


def scans_in(folder: Path) -> list[Path]:
    """Sorted. Without Faro scans that have been exported, and without JSON that describes no scan."""
    paths = sorted(path for path in folder.iterdir() if is_scan(path) and not path.name.startswith("."))
    exports = [path for path in paths if path.suffix.lower() == E57]
    exported = {name_key(path.stem) for path in exports}
    raw = [path for path in paths if path.suffix.lower() == FARO and name_key(path.stem) not in exported]
    if exports:
        return exports + raw
    keys = {path: _scan_key(path) for path in paths if path.suffix.lower() == ORTHOGEN}
    described = [[path for path in keys if keys[path] == key] for key in (b"scans", b"poseInformation")]
    return (described[0] or described[1]) + raw


def _scan_key(path: Path) -> bytes | None:
    found = _SCAN_KEY.search(path.read_bytes()) if path.stat().st_size <= MAX_JSON_BYTES else None
    return found[1] if found else None


def panoramas_for(path: Path, scan_name: str, *, alone: bool) -> list[Path]:
    """Images beside the file that are named after the scan or, if it is `alone` there, after the file."""
    stems = {path.stem} if alone else {scan_name, f"{path.stem}_{scan_name}"}
    images = images_in(path.parent)
    named = [image for image in images if _is_named(image, stems)]
    return named or [image for image in images if scan_name and _is_named(image, {scan_name})]


def _is_named(image: Path, stems: set[str]) -> bool:
    key = name_key(image.stem)
    return bool({key, _PANORAMA_ENDING.sub("", key)} & set(map(name_key, stems)))
