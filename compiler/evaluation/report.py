"""An evaluation as plain-text tables."""

from collections.abc import Iterable, Mapping, Sequence

from compiler.evaluation.curve import Curve
from compiler.evaluation.mistakes import confusion
from compiler.evaluation.trial import LOWEST_SCORE, Outcome, curve_of, curves_by_class
from protocol.errors import printable


def accuracy_table(curves: Mapping[str, Curve], threshold: float) -> str:
    def cells(curve: Curve) -> list[str]:
        tally, best = curve.at(threshold), curve.best
        figures = tally.precision, tally.recall, tally.f, best.f
        return [str(curve.devices), *(f"{figure:.3f}" for figure in figures), f"{best.threshold:.4f}"]

    header = [f"At {threshold:g}", "devices", "precision", "recall", "F", "best F", "at"]
    return _aligned([header, *([title, *cells(curve)] for title, curve in curves.items())])


def breakdown(outcomes: Sequence[Outcome], groups: Mapping[str, Sequence[str]]) -> dict[str, Curve]:
    """A curve for each value of each column in `groups`, for each class, and last for everything."""
    curves = {}
    for column, values in groups.items():
        for value in sorted(set(values) - {""}):
            members = [outcome for outcome, own in zip(outcomes, values, strict=True) if own == value]
            curves[f"{column} {value}"] = curve_of(members)
    curves |= {f"class {label}": curve for label, curve in curves_by_class(outcomes).items()}
    return curves | {"either label": curve_of(outcomes, any_label=True), "overall": curve_of(outcomes)}


def calibration_line(curve: Curve) -> str:
    return f"Expected calibration error, over scores from {LOWEST_SCORE:g}: {curve.calibration_error:.3f}"


def confusion_table(outcomes: Sequence[Outcome], threshold: float) -> str:
    counts = confusion(outcomes, threshold)
    labels = [*sorted({label for pair in counts for label in pair if label}), None]
    header = ["Marked \\ found", *(label or "nothing" for label in labels)]
    rows = (
        [marked or "nothing", *(str(counts[marked, found]) if marked or found else "" for found in labels)]
        for marked in labels
    )
    return _aligned([header, *rows])


def importance_lines(importance: Mapping[str, Mapping[str, float]]) -> str:
    return "\n".join(
        f"Importance in {printable(forest)}: "
        + ", ".join(f"{name} {share:.0%}" for name, share in shares.items())
        for forest, shares in importance.items()
    )


def _aligned(rows: Iterable[Sequence[str]]) -> str:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join([title.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]) for title, *rest in cells)
    return "\n".join(line.rstrip() for line in lines)
