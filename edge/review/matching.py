"""Lays the surveyor's decisions over the detector's answer, which may have changed since they were made."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from edge.review.building import Device, State
from edge.scans.merging import same_devices
from edge.survey.decisions import Decisions, Verdict
from edge.survey.records import sighting_id
from protocol.detections import Detection, Detections
from protocol.wall import Wall

SAME_DEVICE_MM = 35
"""How far a new search may move a device. The closest gangs lie 43 mm apart."""


def entries_of(wall: Wall, detections: Iterable[Detection], verdicts: Iterable[Verdict]) -> Iterator[Device]:
    """A device that the surveyor kept stays, even if the detector no longer finds it."""
    unclaimed = {found: (found.x_px * wall.mm_per_px, found.y_px * wall.mm_per_px) for found in detections}
    matches: dict[Verdict, Detection | None] = dict.fromkeys(verdicts)
    pairs = [
        (gap_mm, verdict, found)
        for verdict in matches
        for found, found_mm in unclaimed.items()
        for anchor_mm in filter(None, (verdict.found_mm, verdict.at_mm))
        if (gap_mm := math.dist(anchor_mm, found_mm)) < SAME_DEVICE_MM
    ]
    # Among equals, a device that was moved onto another's place does not take that one's detection.
    for _, verdict, found in sorted(pairs, key=lambda p: (p[0], p[1].found_mm != unclaimed[p[2]])):
        if matches[verdict] is None and found in unclaimed:
            matches[verdict] = found
            del unclaimed[found]
    for verdict, match in matches.items():
        if verdict.kept is not None:
            device = _device(wall, verdict.id, verdict.label, _state(verdict, match), verdict.at_mm, match)
            yield replace(device, note=verdict.note, added=verdict.found_mm is None)
        elif match:
            yield replace(_undecided(wall, match), id=verdict.id, note=verdict.note)
    yield from (_undecided(wall, found) for found in unclaimed)


def across_stations(
    walls: Sequence[tuple[Wall, list[Device]]], decisions: Decisions
) -> dict[str, list[Device]]:
    """By wall. Of one device's sightings, the one decided last, or else the best, speaks for the repeats."""
    entries = {(wall.name, entry.id): entry for wall, own in walls for entry in own}
    result: dict[str, list[Device]] = {wall.name: [] for wall, _ in walls}
    sightings = ((wall, Detections.of(map(_sighting, own))) for wall, own in walls)
    for group in same_devices(sightings):
        keys = [(wall.name, sighting.label) for wall, sighting in group]
        decided = {key: decisions.order[key] for key in keys if key in decisions.order}
        best = max(keys, key=lambda key: (decided.get(key, 0), entries[key].score or 0))
        _, device_id = next(iter(decided), keys[0])
        label, state, note = entries[best].label, entries[best].state, entries[best].note
        for key in keys:
            entry = replace(entries[key], label=label, state=state, note=note, repeat=key != best)
            result[key[0]].append(entry if key in decided else replace(entry, id=device_id))
    return {name: in_reading_order(own) for name, own in result.items()}


def in_reading_order(entries: Iterable[Device]) -> list[Device]:
    """Left to right, and each column of gangs from the top."""
    column_mm, keyed = -math.inf, []
    for entry in sorted(entries, key=lambda entry: entry.along_mm):
        column_mm = column_mm if entry.along_mm - column_mm < SAME_DEVICE_MM else entry.along_mm
        down_mm = entry.y_mm if entry.height_mm is None else -entry.height_mm
        keyed.append(((column_mm, down_mm, entry.id), entry))
    return [entry for _, entry in sorted(keyed, key=lambda pair: pair[0])]


def _sighting(entry: Device) -> Detection:
    """Labelled with its id. It lies where the detector saw it, or a move would part it from its repeats."""
    return Detection(entry.id, 0, *(entry.found[2:4] if entry.found else entry.at_px))


def _state(verdict: Verdict, found: Detection | None) -> State:
    if not verdict.kept:
        return "rejected"
    if verdict.found_mm is None:
        return "added"
    return "relabelled" if found and found.label != verdict.label else "confirmed"


def _undecided(wall: Wall, found: Detection) -> Device:
    at_mm = found.x_px * wall.mm_per_px, found.y_px * wall.mm_per_px
    state: State = "check this" if found.doubtful else "unreviewed"
    return _device(wall, sighting_id(wall, found), found.label, state, at_mm, found)


def _device(
    wall: Wall, id: str, label: str, state: State, at_mm: tuple[float, float], found: Detection | None
) -> Device:
    along_mm, height_mm, position_m = wall.locate(at_mm[0] / wall.mm_per_px, at_mm[1] / wall.mm_per_px)
    return Device(id, label, state, wall, *at_mm, along_mm, height_mm, position_m, found)
