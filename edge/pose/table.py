"""Poses as CSV, one row a picture."""

from collections.abc import Iterable

from edge.exports.table import Cell, format_table
from edge.pose.recogniser import Box, Pose

COLUMNS = ("file", "azimuth_deg", "uncertainty_deg", *Box._fields, "object", "matches", "reason")


def poses_table(poses: Iterable[tuple[str, Pose]]) -> str:
    return format_table(COLUMNS, (_row(file, pose) for file, pose in poses))


def _row(file: str, pose: Pose) -> tuple[Cell, ...]:
    box = pose.box or (None,) * len(Box._fields)
    return file, pose.azimuth_deg, pose.uncertainty_deg, *box, pose.name, len(pose.matches), pose.reason
