"""The pictures of an evaluation."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from compiler.datasets.reading import LabelledSet
from compiler.evaluation.curve import Curve
from compiler.evaluation.mistakes import Mistake
from edge.files import replacing
from protocol.errors import printable

SHEET_COLUMNS = 8
SHEET_CROPS = 48
CROP_MM = 360
CROP_PX = 180


def plot_curves(path: Path, curves: Mapping[str, Curve]) -> None:
    """As the thesis draws them, with the best F circled, but without its smoothing."""
    figure = Figure(figsize=(6, 6), layout="constrained")
    axes = figure.add_subplot(xlabel="1 − precision", ylabel="recall", xlim=(0, 1), ylim=(0, 1))
    for title, curve in curves.items():
        tallies, best = curve.tallies, curve.best
        (line,) = axes.plot([1 - tally.precision for tally in tallies], [tally.recall for tally in tallies])
        line.set_label(f"{printable(title)}: F {best.f:.3f} at {best.threshold:.2f}")
        axes.plot(1 - best.precision, best.recall, "o", color=line.get_color(), fillstyle="none")
    axes.grid(alpha=0.3)
    for text in axes.legend(loc="lower right").get_texts():
        text.set_parse_math(False)
    _save(figure, path)


def draw_sheet(path: Path, title: str, mistakes: Sequence[Mistake], walls: LabelledSet) -> None:
    """The first of `mistakes`, each in the middle of a crop of its wall."""
    shown = mistakes[:SHEET_CROPS]
    rows = max(math.ceil(len(shown) / SHEET_COLUMNS), 1)
    figure = Figure(figsize=(1.9 * SHEET_COLUMNS, 2.3 * rows + 0.4))
    figure.subplots_adjust(0.005, 0.005, 0.995, 1 - 0.8 / figure.get_figheight(), 0.04, 0.25)
    figure.suptitle(f"{title}: the worst {len(shown)} of {len(mistakes)}", y=1 - 0.1 / figure.get_figheight())
    for place, mistake in enumerate(shown, 1):
        labelled = walls[mistake.wall]
        centre_px = np.array([mistake.x_px, mistake.y_px])
        crop = labelled.view.around(centre_px * labelled.wall.mm_per_px, CROP_PX, CROP_MM / CROP_PX)
        heights_mm = labelled.wall.heights_mm(centre_px[1:])
        height = "" if heights_mm is None else f", {heights_mm[0]:.0f} mm"
        caption = printable(labelled.wall.name[-24:] + height), printable(_verdict(mistake))
        axes = figure.add_subplot(rows, SHEET_COLUMNS, place)
        axes.set_axis_off()
        axes.imshow(crop[..., ::-1])
        axes.set_title("\n".join(caption), fontsize=8, pad=2, parse_math=False)
    _save(figure, path)


def _verdict(mistake: Mistake) -> str:
    if mistake.found is None:
        return f"{mistake.label}, no candidate"
    other = "" if mistake.found.label == mistake.label else f" as {mistake.found.label}"
    return f"{mistake.label}{other} {mistake.found.score:.2f}"


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as draft:
        figure.savefig(draft, dpi=100)
