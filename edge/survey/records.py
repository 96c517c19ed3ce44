"""What a survey hands out."""

import hashlib
from typing import NamedTuple

import msgspec

from protocol.detections import Detection
from protocol.room import Failure, Place, Room, Zone
from protocol.status import WallStatus
from protocol.wall import Wall


class WallDetails(msgspec.Struct, omit_defaults=True):
    place: Place | None = None
    openings: tuple[Zone, ...] = ()
    unseen: tuple[Zone, ...] = ()


class StoredWall(NamedTuple):
    key: int
    status: WallStatus
    source: str
    model: str
    fingerprint: int | None

    @property
    def empty(self) -> bool:
        """Nothing but a name, which any other wall may take."""
        return not self.status.stored_px and not self.status.searched

    def sharpness_against(self, wall: Wall) -> float | None:
        """Above 1 if it is sharper than `wall`. None unless both show one wall from one scan."""
        own = self.status.wall
        if own.room and own.place and wall.room and wall.place and own.room.scan == wall.room.scan:
            return wall.place.step_deg / own.place.step_deg
        return None


class Adoption(NamedTuple):
    wall: Wall
    """Under the name and the pose that the survey has for its room."""
    settled: bool
    """The survey has it finished already, and at least as sharp."""
    changed: list[Room]
    cleared: list[Failure]


def sighting_id(wall: Wall, detection: Detection) -> str:
    identity = msgspec.json.encode([wall.name, detection.label, detection.x_px, detection.y_px])
    return hashlib.sha256(identity).hexdigest()[:12]
