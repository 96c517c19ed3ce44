"""From a survey's file to its reviewed walls."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from edge.review.building import Area, Building, Device, ReviewedRoom, ReviewedWall, Storey
from edge.review.joining import joined, views_by_room
from edge.review.matching import across_stations, entries_of
from edge.scans.advice import Site
from edge.survey import Survey
from edge.survey.album import Album
from edge.survey.database import storage_errors
from edge.survey.decisions import Decisions, Naming, WallVerdict
from protocol.errors import WallscanError
from protocol.status import WallStatus
from protocol.wall import Wall

NO_ROOM = "No room"
FIRST_STOREY = "Storey 1"
STOREY_GAP_M = 1.5


@contextmanager
def one_moment(survey: Survey) -> Iterator[None]:
    """Reads within it do not see what a daemon commits meanwhile."""
    with storage_errors(survey.path), survey.database:
        survey.database.execute("BEGIN")
        yield


def naming_subject(wall: Wall) -> str:
    return wall.room.scan if wall.room else wall.name


class Reader:
    """Holds the survey's walls as they were when it was made. Decisions are read afresh each time."""

    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.statuses = {status.wall.name: status for status in survey.walls()}
        self._numbers = {name: number for number, name in enumerate(self.statuses)}
        self._site = Site(status.wall for status in self.statuses.values() if status.finished)
        self._storeys = _storeys(status.wall for status in self.statuses.values())

    def walls(self) -> list[ReviewedWall]:
        """With the removed ones, by storey, room and name."""
        return sorted(self._reviewed(self.statuses), key=_in_order)

    def wall(self, name: str) -> ReviewedWall:
        """As in `walls`, at a cost that hardly grows with the survey."""
        if name not in self.statuses:
            raise WallscanError(f"the survey has no wall named {name}")
        names = [name, *(twin.name for twin in self._site.twins(self.statuses[name].wall))]
        reviewed = self._reviewed(sorted(names, key=self._numbers.__getitem__), some=True)
        return next(wall for wall in reviewed if wall.name == name)

    def building(self) -> Building:
        """Each room and each wall once, however many stations saw it."""
        standing = [wall for wall in self.walls() if not wall.removed]
        if not standing:
            raise WallscanError(f"{self._survey.path} has no walls")
        rooms = map(self._room, views_by_room(standing, self._site.twins))
        storeys = defaultdict(list)
        for room in sorted(rooms, key=lambda room: _in_order(room.walls[0])):
            storeys[room.walls[0].storey].append(room)
        return Building(
            self._survey.path.stem, [Storey(*storey) for storey in storeys.items()], list(self._failures())
        )

    def _room(self, walls: list[list[ReviewedWall]]) -> ReviewedRoom:
        """A name that the surveyor gave at any of its stations goes before the usual one."""
        views = [view for views in walls for view in views]
        name = min(views, key=lambda view: view.room == self._usual_names(view.wall).room).room
        storey = min(views, key=lambda view: view.storey == self._usual_names(view.wall).storey).storey
        whole = sorted(map(joined, walls), key=_in_order)
        first = whole[0].wall.room
        return ReviewedRoom(
            name,
            [replace(each, room=name, storey=storey, borrowed=each.wall.room != first) for each in whole],
        )

    def _reviewed(self, names: Iterable[str], *, some: bool = False) -> Iterator[ReviewedWall]:
        statuses = [self.statuses[name] for name in names]
        decisions = Decisions(self._survey, [status.wall.name for status in statuses] if some else None)
        standing = []
        for wall in (status.wall for status in statuses):
            if wall.name not in decisions.removed:
                verdicts = decisions.devices[wall.name].values()
                standing.append((wall, list(entries_of(wall, self._survey.detections(wall.name), verdicts))))
        entries = across_stations(standing, decisions)
        return (self._one(status, entries.get(status.wall.name, []), decisions) for status in statuses)

    def _one(self, status: WallStatus, entries: list[Device], decisions: Decisions) -> ReviewedWall:
        wall = status.wall
        names = decisions.names.get(naming_subject(wall)) or self._usual_names(wall)
        verdict = decisions.walls.get(wall.name, WallVerdict(""))
        # A sign-off vouches for what was there to see: not for later tiles, nor for a later model's finds.
        signed = verdict.signed == status.searched and not any(entry.undecided for entry in entries)
        areas = self._areas(status, decisions.removed)
        return ReviewedWall(status, names.room, names.storey, entries, areas, signed, verdict.removed)

    def _usual_names(self, wall: Wall) -> Naming:
        subject = naming_subject(wall)
        room = wall.room.name if wall.room else NO_ROOM
        return Naming(subject, room, self._storeys.get(subject, FIRST_STOREY))

    def _areas(self, status: WallStatus, removed: set[str]) -> list[Area]:
        wall = status.wall
        zones: list[tuple[str, float, float, float, float]] = [*wall.openings]
        zones += self._site.unseen(wall, without=removed)
        if not status.finished:
            zones += [("not searched", *gap) for gap in Album(self._survey).gaps_mm(wall)]
        high_mm = (wall.bottom_mm or 0) + wall.size_mm[1]
        return [
            Area(kind, left, high_mm - bottom, right, high_mm - top)
            for kind, left, top, right, bottom in zones
        ]

    def _failures(self) -> Iterator[str]:
        counts = Counter(status.wall.room.scan for status in self.statuses.values() if status.wall.room)
        for room in self._survey.rooms.all():
            if (count := counts[room.scan]) < room.walls:
                yield f"INCOMPLETE: the survey has {count} of the {room.walls} walls of {room.name}."
        for name, reason in self._survey.rooms.failures():
            yield f"NOT SURVEYED: {name}: {reason}."


def _storeys(walls: Iterable[Wall]) -> dict[str, str]:
    """By scan, counted up from the lowest floor among those that are registered to it."""
    floors_m: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for wall in walls:
        if wall.room and wall.place and wall.room.frame and wall.room.scan not in floors_m[wall.room.frame]:
            lower_edge_m = wall.room.pose.apply(wall.place.on_wall_m(0, wall.size_mm[1]))[2]
            floors_m[wall.room.frame][wall.room.scan] = lower_edge_m - (wall.bottom_mm or 0) / 1000
    names = {}
    for floors in floors_m.values():
        number, level_m = 1, min(floors.values())
        for scan in sorted(floors, key=floors.__getitem__):
            if floors[scan] > level_m + STOREY_GAP_M:
                number, level_m = number + 1, floors[scan]
            names[scan] = f"Storey {number}"
    return names


def _in_order(wall: ReviewedWall) -> list[list[str]]:
    return [_natural(name) for name in (wall.storey, wall.room, wall.name)]


def _natural(name: str) -> list[str]:
    """So that wall 10 follows wall 9."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]
