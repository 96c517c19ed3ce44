"""A reviewed survey, in memory. Every export reads this and nothing else."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from protocol.detections import Detection
from protocol.room import Room, Vector
from protocol.status import WallStatus
from protocol.wall import Wall

State: TypeAlias = Literal["check this", "unreviewed", "confirmed", "relabelled", "added", "rejected"]

DRAFT = "DRAFT: not every wall is signed off."
NOT_SEARCHED = "Floors and ceilings were not searched."
OPENINGS = ("door", "window")


@dataclass(frozen=True)
class Device:
    id: str
    label: str
    state: State
    texture: Wall
    x_mm: float
    y_mm: float
    """From the texture's top left. The three below allow for a box that stands proud of the wall."""
    along_mm: float
    height_mm: float | None
    position_m: Vector | None
    found: Detection | None
    """The detector's own answer."""
    note: str = ""
    added: bool = False
    """By the surveyor, even if it has been rejected since."""
    repeat: bool = False
    """Another station saw it too, and it is counted on that one's wall."""

    @property
    def at_px(self) -> tuple[float, float]:
        return self.x_mm / self.texture.mm_per_px, self.y_mm / self.texture.mm_per_px

    @property
    def counts(self) -> bool:
        return self.state not in ("check this", "rejected")

    @property
    def undecided(self) -> bool:
        return self.state in ("check this", "unreviewed")

    @property
    def score(self) -> float | None:
        return self.found.score if self.found else None


class Area(NamedTuple):
    """An opening or an unseen part, from the wall's left edge and up from the floor."""

    kind: str
    left_mm: float
    low_mm: float
    right_mm: float
    high_mm: float


@dataclass(frozen=True, eq=False)
class ReviewedWall:
    status: WallStatus
    room: str
    storey: str
    entries: Sequence[Device]
    """Left to right, with the candidates, the rejected and the repeats."""
    areas: Sequence[Area]
    signed: bool = False
    removed: bool = False
    views: Sequence[Wall] = ()
    """The textures that it was joined from, if several stations saw it."""
    borrowed: bool = False
    """Named by another station than the room's first."""

    @property
    def wall(self) -> Wall:
        return self.status.wall

    @property
    def name(self) -> str:
        return self.wall.name

    @property
    def label(self) -> str:
        """Its name within its room. Each station has a "wall 1"."""
        return self.name if self.borrowed else self.wall.label

    @property
    def width_mm(self) -> float:
        return self.wall.size_mm[0]

    @property
    def low_mm(self) -> float:
        """Where the floor's place is unknown, drawings stand the texture on its lower edge."""
        return self.wall.bottom_mm or 0.0

    @property
    def high_mm(self) -> float:
        return self.low_mm + self.wall.size_mm[1]

    @property
    def devices(self) -> list[Device]:
        return [entry for entry in self.entries if entry.counts and not entry.repeat]

    @property
    def candidates(self) -> list[Device]:
        return [entry for entry in self.entries if entry.state == "check this" and not entry.repeat]

    @property
    def openings(self) -> list[Area]:
        return [area for area in self.areas if area.kind in OPENINGS]

    @property
    def unseen(self) -> list[Area]:
        return [area for area in self.areas if area.kind not in OPENINGS]

    @property
    def unseen_m2(self) -> float:
        areas_mm2 = ((right - left) * (high - low) for _, left, low, right, high in self.unseen)
        return round(min(sum(areas_mm2) / 1e6, self.wall.area_m2), 2)

    @property
    def review(self) -> str:
        return "signed off" if self.signed else "not signed off"

    @property
    def missing_m2(self) -> float:
        """What never arrived, or else what was never searched. Above 0 for any incomplete wall."""
        if self.status.finished:
            return 0.0
        return round(max(self.status.missing_m2 or (1 - self.status.searched) * self.wall.area_m2, 0.01), 2)

    @property
    def remarks(self) -> list[str]:
        """What a reader must know before trusting the wall."""
        remarks = [self.review]
        if not self.status.finished:
            remarks.append(f"INCOMPLETE: {self.status.shortfall}")
        if self.wall.bottom_mm is None:
            remarks.append("heights unknown")
        if repeats := sum(entry.counts and entry.repeat for entry in self.entries):
            remarks.append(f"devices counted on another station's view of it: {repeats}")
        if self.views:
            remarks.append(f"joined from {len(self.views)} views")
        return remarks

    def level_mm(self, device: Device) -> float:
        """The height at which to draw a device."""
        return self.high_mm - device.y_mm if device.height_mm is None else device.height_mm

    def nearest_corner(self, device: Device) -> tuple[Literal["left", "right"], float]:
        """And how far it is, in millimetres."""
        rest_mm = self.width_mm - device.along_mm
        return ("left", device.along_mm) if device.along_mm <= rest_mm else ("right", rest_mm)


@dataclass(frozen=True, eq=False)
class ReviewedRoom:
    name: str
    walls: Sequence[ReviewedWall]

    @property
    def station(self) -> Room | None:
        """The first. None for bare textures, which have no plan."""
        return self.walls[0].wall.room

    @property
    def frame(self) -> str | None:
        """Rooms with the same one share their coordinates."""
        return (self.station.frame or self.station.scan) if self.station else None


@dataclass(frozen=True, eq=False)
class Storey:
    name: str
    rooms: Sequence[ReviewedRoom]


@dataclass(frozen=True, eq=False)
class Building:
    """Without the walls that were removed."""

    name: str
    storeys: Sequence[Storey]
    failures: Sequence[str] = ()
    """A line for each scan that gave no room, or not all of its walls."""

    @property
    def rooms(self) -> Iterator[ReviewedRoom]:
        return (room for storey in self.storeys for room in storey.rooms)

    @property
    def walls(self) -> Iterator[ReviewedWall]:
        return (wall for room in self.rooms for wall in room.walls)

    @cached_property
    def draft(self) -> bool:
        return not all(wall.signed for wall in self.walls)

    @cached_property
    def notes(self) -> list[str]:
        """What every drawing and report says."""
        frames = {room.frame for room in self.rooms}
        notes = [DRAFT] * self.draft + [NOT_SEARCHED]
        if None in frames:
            notes.append("Bare textures have no plan: their walls are laid side by side.")
        if len(frames - {None}) > 1:
            notes.append("Not all scans are registered to each other: where their rooms lie is not known.")
        if incomplete := [wall.missing_m2 for wall in self.walls if wall.missing_m2]:
            notes.append(f"INCOMPLETE walls: {len(incomplete)}, with {sum(incomplete):.2f} m² missing.")
        return [*notes, *self.failures]
