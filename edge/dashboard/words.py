"""Walls and devices in words. Every name is made harmless to a terminal here."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from edge.counting import plural, tally
from edge.dashboard.board import Change
from edge.dashboard.rooms import RoomReport, room_reports
from edge.scans.advice import Site
from edge.scans.merging import merged
from protocol.detections import Detection
from protocol.errors import printable
from protocol.status import WallStatus
from protocol.wall import Wall

if TYPE_CHECKING:
    from edge.survey import Survey


def along(wall: Wall, detection: Detection) -> str:
    return f"{wall.locate(detection.x_px, detection.y_px).along_mm:.0f} mm"


def height(wall: Wall, detection: Detection) -> str:
    height_mm = wall.locate(detection.x_px, detection.y_px).height_mm
    return "unknown" if height_mm is None else f"{height_mm:.0f} mm"


def position(wall: Wall, detection: Detection) -> str:
    position_m = wall.locate(detection.x_px, detection.y_px).position_m
    return ", ".join(f"{m:z.2f}" for m in position_m) if position_m else ""


def share(fraction: float) -> str:
    """Never 0% for something."""
    return "<1%" if 0 < fraction < 0.005 else f"{fraction:.0%}"


def room_line(report: RoomReport) -> str:
    verdict = report.verdict if report.verdict in ("done", "searching") else report.verdict.upper()
    unseen_m2 = sum(wall.area_m2 * coverage.unseen for wall, coverage in report.walls if coverage)
    why = (
        report.why
        or f"{share(unseen_m2 / sum(wall.area_m2 for wall, _ in report.walls))} of its walls not seen"
    )
    return printable(f"{report.name}: {verdict}: {f'{report.stand}; ' if report.stand else ''}{why}")


def advice_lines(walls: Iterable[Wall]) -> Iterator[str]:
    """A line for each room of these finished walls."""
    return map(room_line, room_reports(WallStatus(wall, finished=True) for wall in walls))


def change_lines(change: Change) -> Iterator[str]:
    status = change.status
    wall, name = status.wall, printable(status.wall.name)
    for found in change.detections:
        label = f"check this: {printable(found.label)}?" if found.doubtful else printable(found.label)
        at = f"  at {position(wall, found)} m" if wall.place else ""
        place = f"along {along(wall, found)}  height {height(wall, found)}{at}"
        yield f"{name}: {label}  {place}  {found.score:.2f}"
    if change.closed and status.finished:
        unseen = f", {share(Site([wall]).coverage(wall).unseen)} not seen" if wall.place else ""
        yield f"{name}: finished, {wall.area_m2:.1f} m², {tally(change.all_detections)}{unseen}"
    elif change.closed:
        yield _incomplete(status)


def survey_summary(survey: "Survey") -> Iterator[str]:
    """The totals, then a line for each room, and for each wall with holes."""
    walls = survey.walls()
    results = merged((status.wall, survey.detections(status.wall.name)) for status in walls)
    detections = (detection for _, found in results for detection in found)
    yield f"{plural(sum(status.finished for status in walls), 'finished wall')}: {tally(detections)}"
    yield from map(room_line, room_reports(walls, survey.rooms.failures()))
    yield from (_incomplete(status) for status in walls if not status.finished)


def _incomplete(status: WallStatus) -> str:
    return f"{printable(status.wall.name)}: INCOMPLETE, {status.shortfall}"
