"""The stations of an E57 file."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.progress import Progress
from edge.scans.cameras import Camera, Panorama
from edge.scans.depth import Depth
from edge.scans.reading import e57
from edge.scans.reading.files import panoramas_for
from edge.scans.reading.gathering import Gathering
from edge.scans.reading.pictures import Picture, aligned, picture_beside, pictures_inside
from edge.scans.sphere import Doubles
from edge.scans.station import Station
from protocol.errors import WallscanError
from protocol.room import Pose

SAMPLE_POINTS = 100_000
SHARE_BELOW_SCANNER = 60 / 150
PICTURE_BONUS = 1.05
"""At equal steps a picture is sharper than the points, which were coloured from one."""


def scan_names(path: Path) -> list[str]:
    """A lone scan is named after its file. Several keep their own names, if these tell them apart."""
    with e57.opened(path) as root:
        names = [e57.text(scan, "name") for scan in e57.children(root, "data3D")]
    if not names:
        raise WallscanError("the file has no points: it holds no scan")
    if len(names) == 1:
        return [path.stem]
    if all(names) and len(set(names)) == len(names):
        return names
    return [f"{path.stem} {number}" for number in range(1, len(names) + 1)]


def read_station(path: Path, index: int, name: str, progress: Progress) -> Station:
    with e57.opened(path) as root:
        scans = e57.children(root, "data3D")
        scan, notes = scans[index], list[str]()
        points, pose = e57.Points(scan), e57.pose_of(scan)
        if not points.count:
            raise WallscanError("the scan has no points")
        beside = panoramas_for(path, e57.text(scan, "name"), alone=len(scans) == 1)
        pictures = [*pictures_inside(root, scan, pose), *_readable(beside, notes)]
        if not (points.coloured or pictures):
            raise _no_colour(name, notes)
        gathering, origin_m = _gather(
            points, pose, lambda done: progress(f"Reading {name}", done, points.count)
        )
        if origin_m.any():
            pictures, (x, y, z) = [], pose.apply(origin_m).tolist()
            pose = replace(pose, translation_m=(x, y, z))
        depth = gathering.depth()
        point_colours = gathering.panorama(depth)
        cameras = _cameras(pictures, point_colours, depth, notes)
        if not cameras:
            raise _no_colour(name, notes)
        if origin_m.any():
            notes.append("the file does not say where the scanner stood, so that was estimated")
        frame = _frame(scans) if len(scans) > 1 else None
    return Station(name, gathering.identity, pose, frame, cameras, depth, (), notes, point_colours)


def _no_colour(name: str, notes: Sequence[str]) -> WallscanError:
    advice = f"export it with colour, or put its panorama beside it as {name}.jpg"
    return WallscanError(f"the scan has no colour: {'; '.join(notes) or advice}")


def _frame(scans: Sequence[e57.Node]) -> str:
    """Writers reuse file GUIDs, so the frame is named after all that places its scans."""
    placings = [(e57.text(scan, "guid"), e57.pose_of(scan), e57.Points(scan).count) for scan in scans]
    return hashlib.sha256(repr(placings).encode()).hexdigest()[:16]


def _readable(paths: Sequence[Path], notes: list[str]) -> Iterator[Picture]:
    for path in paths:
        try:
            yield picture_beside(path)
        except WallscanError as error:
            notes.append(str(error))


def _gather(points: e57.Points, pose: Pose, report: Callable[[int], None]) -> tuple[Gathering, Doubles]:
    """Also the scanner's place among the points: zero, unless the pose has been multiplied into them."""
    origin_m = np.zeros(3)
    gathering, sample_m = _gather_round(origin_m, points, report)
    low_m, high_m = np.quantile(sample_m, (0.02, 0.98), axis=1)
    if not (points.centred or any(pose.translation_m) or ((low_m < -0.1) & (high_m > 0.1)).all()):
        # A scanner sends as many rays to its left as to its right.
        origin_m = np.append(np.median(sample_m[:2], axis=1), np.quantile(sample_m[2], SHARE_BELOW_SCANNER))
        del gathering
        gathering, _ = _gather_round(origin_m, points, report)
    if not gathering.count:
        raise WallscanError("the scan has no points between 0.1 and 1,000 m from the scanner")
    return gathering, origin_m


def _gather_round(
    origin_m: Doubles, points: e57.Points, report: Callable[[int], None]
) -> tuple[Gathering, Doubles]:
    """Also an even sample of the points."""
    gathering, samples, done = None, [], 0
    stride = points.count // SAMPLE_POINTS | 1
    with closing(points.chunks()) as chunks:
        for points_m, colours, records in chunks:
            if points_m.size:
                samples.append(points_m[:, ::stride].copy())
                local_m = (points_m - origin_m[:, None] if origin_m.any() else points_m).astype(
                    np.float32, "C"
                )
                gathering = gathering or Gathering(local_m, points.count, coloured=points.coloured)
                gathering.add(local_m, colours)
            report(done := done + records)
    if gathering is None:
        raise WallscanError("the scan has no points: all are marked invalid")
    return gathering, np.hstack(samples)


def _cameras(
    pictures: Sequence[Picture], point_colours: Camera | None, depth: Depth, notes: list[str]
) -> list[Camera]:
    cameras = []
    for picture in sorted(pictures, key=lambda picture: picture.step_rad):
        if point_colours and picture.step_rad > PICTURE_BONUS * point_colours.step_rad:
            break
        try:
            camera = picture.load()
            checkable = point_colours and isinstance(camera, Panorama)
            cameras.append(aligned(camera, point_colours, depth) if point_colours and checkable else camera)
        except WallscanError as error:
            notes.append(f"{picture.name} was not used: {error}")
    return [*cameras, point_colours] if point_colours else cameras
