"""Numbers of things, in the words that every command, screen and report uses."""

from collections import Counter
from collections.abc import Iterable

from protocol.detections import Detection
from protocol.errors import printable


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "es" if noun.endswith(("ch", "s", "x")) else "s")


def counted(labels: Iterable[str]) -> str:
    counts = sorted(Counter(labels).items())
    return ", ".join(plural(count, printable(label)) for label, count in counts) or "no devices"


def tally(detections: Iterable[Detection]) -> str:
    found = list(detections)
    labels = [each.label for each in found if not each.doubtful]
    doubts = len(found) - len(labels)
    return counted(labels) + f", {doubts} to check" * bool(doubts)
