"""What the page is told of walls."""

from edge.review.building import Device, ReviewedWall


def wall_summary(wall: ReviewedWall) -> dict[str, object]:
    """It counts all that the page shows of the wall, also what exports count on another view of it."""
    return {
        "name": wall.name,
        "room": wall.room,
        "storey": wall.storey,
        "signed": wall.signed,
        "removed": wall.removed,
        "doubts": sum(entry.state == "check this" for entry in wall.entries),
        "devices": sum(entry.counts for entry in wall.entries),
    }


def wall_details(wall: ReviewedWall) -> dict[str, object]:
    """Places are in millimetres from the texture's top left."""
    return wall_summary(wall) | {
        "size_mm": wall.wall.size_mm,
        "searched": wall.status.searched,
        "remarks": wall.remarks,
        "areas": [
            (kind, left_mm, wall.high_mm - high_mm, right_mm - left_mm, high_mm - low_mm)
            for kind, left_mm, low_mm, right_mm, high_mm in wall.areas
        ],
        "entries": [_entry(entry) for entry in sorted(wall.entries, key=_doubtful_first)],
    }


def _doubtful_first(entry: Device) -> float:
    """By the detector's score, which no decision changes: the cards stay where they are."""
    return 2 if entry.score is None else entry.score


def _entry(entry: Device) -> dict[str, object]:
    fields = "id", "label", "state", "undecided", "score", "x_mm", "y_mm", "along_mm", "height_mm", "note"
    return {field: getattr(entry, field) for field in fields}
