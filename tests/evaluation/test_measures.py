import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compiler.datasets.labelled import IGNORE, Mark
from compiler.datasets.reading import read_labelled
from compiler.evaluation.curve import Curve
from compiler.evaluation.disturbances import DISTURBANCES
from compiler.evaluation.groups import COLUMNS, groups_of
from compiler.evaluation.matching import Hit, match
from compiler.evaluation.mistakes import confusion, false_hits, misses
from compiler.evaluation.report import breakdown
from compiler.evaluation.trial import Outcome
from edge.exports.table import write_csv
from protocol.detections import Detection, Detections
from protocol.wall import Wall

WALL = Wall("wall", 1000, 1000, 2.0)
SOCKET = Mark("socket", 100, 100, 30, 30)


def found(*rows):
    return Detections.of(Detection(*row) for row in rows)


@pytest.mark.parametrize(
    ("mark", "places", "expected"),
    [
        (SOCKET, [(120, 100)], [0]),
        (SOCKET, [(120.1, 100)], [None]),
        (SOCKET, [(115, 115)], [0]),  # 42 mm away, but inside the box
        (SOCKET, [(100, 100)] * 2, [0, None]),
        (SOCKET._replace(w_px=56), [(100, 100)] * 3, [0, None]),
        (SOCKET._replace(label="switch"), [(100, 100)], [None]),
        (SOCKET._replace(label=IGNORE), [(100, 100), (118, 100)], [None]),
    ],
)
def test_what_counts_as_right(mark, places, expected):
    detections = found(*(("socket", 0.9, x, y) for x, y in places))
    assert [hit.mark for hit in match(detections, [mark], 2.0)] == expected


LABELS, PLACES = st.sampled_from(["socket", "switch"]), st.integers(0, 80)


@given(
    st.lists(st.builds(Mark, LABELS | st.just(IGNORE), PLACES, PLACES, PLACES, PLACES), max_size=6),
    st.lists(st.tuples(LABELS, st.floats(0, 1), PLACES, PLACES), max_size=10),
    st.floats(0, 1),
)
def test_weaker_candidates_change_nothing_above_a_threshold(marks, rows, threshold):
    detections = found(*rows)
    cut = [hit for hit in match(detections, marks, 2.0) if hit.detection.score >= threshold]
    assert cut == match(detections[detections.scores >= threshold], marks, 2.0)


def curve(*verdicts, devices):
    return Curve((Hit(Detection("socket", s, 0, 0), 0 if right else None) for s, right in verdicts), devices)


def test_the_best_threshold_never_splits_a_tie():
    tied = curve((0.9, True), (0.6, True), (0.6, False), (0.2, False), devices=3)
    assert (tied.best.threshold, tied.best.f) == (0.6, pytest.approx(2 / 3))
    assert (tied.at(0.7).precision, tied.at(0.7).recall, tied.at(0.7).f) == (1, 1 / 3, 0.5)
    assert curve(devices=3).best.f == 0


def test_calibration_error_weighs_bins_by_their_hits():
    mixed = curve(*[(0.75, True)] * 3, (0.75, False), (0.25, True), devices=4)
    assert mixed.calibration_error == pytest.approx(0.75 / 5)


def test_mistakes():
    marks = [SOCKET, SOCKET._replace(x_px=300), SOCKET._replace(x_px=500), SOCKET._replace(x_px=700)]
    detections = found(
        ("socket", 0.9, 100, 100),
        ("switch", 0.8, 300, 100),
        ("socket", 0.3, 500, 100),
        ("switch", 0.6, 9, 900),
    )
    outcomes = [Outcome(WALL, marks, detections)]
    assert confusion(outcomes, 0.5) == {
        ("socket", "socket"): 1,
        ("socket", "switch"): 1,
        ("socket", None): 2,
        (None, "switch"): 1,
    }
    assert [mistake.x_px for mistake in misses(outcomes, 0.5)] == [700, 500, 300]
    assert [mistake.x_px for mistake in false_hits(outcomes, 0.5)] == [300, 9]


@pytest.mark.parametrize(
    ("name", "level"), [("exposure ×0.5", 92), ("exposure ×2", 176), ("JPEG quality 60", 128)]
)
def test_exposure_changes_linear_light_and_alpha_stays(name, level):
    _, pixels = DISTURBANCES[name](WALL, np.full((8, 8, 4), 128, np.uint8))
    assert (pixels == (level, level, level, 128)).all()


def test_agrees_with_the_reference_scorer(shared, tmp_path):
    walls, rng, outcomes = read_labelled(shared / "walls"), np.random.default_rng(0), []
    for texture, sheet in walls.entries:
        marks = [Mark(box.label, box.x, box.y, box.width, box.height) for box in sheet.boxes]
        rows = [
            (
                rng.choice(["socket", "switch"]),
                round(rng.random(), 2),
                *rng.normal((m.x_px, m.y_px), 18).round(1),
            )
            for m in marks * 3
        ]
        outcomes.append(Outcome(Wall(texture.name, 1, 1, texture.mm_per_px), marks, found(*rows)))
    write_csv(tmp_path / "found.csv", [(outcome.wall, outcome.detections) for outcome in outcomes])
    command = sys.executable, shared / "tools" / "score", shared / "walls", tmp_path / "found.csv"
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    curves = breakdown(outcomes, {column: groups_of(walls, column) for column in COLUMNS})
    for line, ours in zip(lines, curves.values(), strict=True):
        tally = ours.at(0)
        figures = (f"{figure:.3f}" for figure in (ours.best.f, tally.precision, tally.recall, tally.f))
        assert re.findall(r"\d[\d.]*", line) == [str(ours.devices), *figures]
