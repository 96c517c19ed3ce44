"""All that was recorded from one spot."""

from collections.abc import Sequence
from dataclasses import dataclass

from edge.scans.cameras import Camera
from edge.scans.depth import Depth
from edge.scans.face import Face
from protocol.room import Pose


@dataclass(frozen=True, eq=False)
class Station:
    name: str
    scan: str
    pose: Pose
    frame: str | None
    cameras: Sequence[Camera]
    """Sharpest first."""
    depth: Depth | None = None
    faces: Sequence[Face] = ()
    """Its walls, where they are given and there is no depth."""
    notes: Sequence[str] = ()
    """What the user should know, such as that a panorama was not used."""
    point_colours: Camera | None = None
    """The one of `cameras` that is only as sharp as the points are dense."""
