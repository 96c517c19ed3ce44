import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compiler.datasets.reading import read_labelled
from edge.engine.loading import with_overrides
from edge.review.reading import Reader
from edge.review.views import wall_summary
from edge.survey import Survey
from edge.survey.album import Album
from edge.survey.decisions import undo_step
from edge.textures import decode_image
from protocol.errors import WallscanError
from protocol.room import Pose
from tests.daemon.rig import Bench
from tests.daemon.spots import spotted_wall
from tests.handover.surveys import MODEL, found, record, record_room, room_walls, take

WALL = "Kitchen wall 1"


def states(wall):
    return [(entry.label, round(entry.along_mm), entry.state) for entry in wall.entries]


def ids(survey, name=WALL):
    return [entry.id for entry in Reader(survey).wall(name).entries]


def test_decisions_outlast_a_new_model(survey):
    switch, candidate, socket = ids(survey)
    take(survey, WALL, "change", id=switch, label=" Dimmer ", at_mm=(1700, 1450), note="two-way")
    take(survey, WALL, "change", id=candidate, kept=False)
    take(survey, WALL, "add", label="socket", at_mm=(200, 2200))
    assert take(survey, WALL, "sign").signed
    before, wall = ids(survey), next(room_walls())

    anew = [found("switch", 1560, 1040), found("socket", 2010, 1800), found("socket", 195, 305)]
    record(survey, wall, anew, with_overrides(MODEL, 0.3))
    reviewed = Reader(survey).wall(WALL)
    assert states(reviewed) == [
        ("socket", 200, "added"),
        ("dimmer", 1700, "relabelled"),
        ("socket", 2000, "rejected"),
        ("socket", 2500, "confirmed"),  # though this model misses it
    ]
    assert reviewed.signed and ids(survey) == before and before[-1] == socket
    assert (reviewed.entries[1].found, reviewed.entries[1].note) == (anew[0], "two-way")

    record(survey, wall, [*anew, found("socket", 2571, 300)], with_overrides(MODEL, 0.2))
    reviewed = Reader(survey).wall(WALL)
    assert states(reviewed)[-1] == ("socket", 2571, "unreviewed") and not reviewed.signed


def test_decisions_hold_for_a_second_registered_scan(tmp_path):
    with Survey(tmp_path / "job.sqlite", writing=True) as survey:
        record_room(survey, frame="site")
        switch, _, socket = ids(survey)
        take(survey, WALL, "change", id=socket, kept=False)
        take(survey, WALL, "add", label="socket", at_mm=(200, 2200))
        again = [
            found("socket", 205, 300),
            found("switch", 1555, 1050, 0.99),
            found("socket", 2505, 300, 0.99),
        ]
        record(survey, next(room_walls("Again", frame="site")), again)
        second = take(survey, "Again wall 1", "change", id=switch, label="dimmer")
        assert [entry.state for entry in second.entries] == ["added", "relabelled", "rejected"]
        assert "devices counted on another station's view of it: 1" in second.remarks
        assert wall_summary(second)["devices"] == 2
        devices = [device for wall in Reader(survey).building().walls for device in wall.devices]
        assert sorted(device.label for device in devices) == ["dimmer", *["socket"] * 4]
        assert switch in {device.id for device in devices}


STEPS = st.sampled_from(
    [
        {"do": "change", "kept": True},
        {"do": "change", "kept": False},
        {"do": "change", "label": "data outlet"},
        {"do": "change", "note": "loose"},
        {"do": "change", "at_mm": (2500, 2200)},
        {"do": "add", "label": "thermostat", "at_mm": (1560, 1450)},
        {"do": "name", "room": "Hall", "storey": "Attic"},
        {"do": "sign"},
        {"do": "reopen"},
    ]
)


def test_every_step_can_be_undone(survey):
    def snapshot():
        return [vars(wall) for wall in Reader(survey).walls()]

    @settings(max_examples=15)
    @given(st.lists(st.tuples(STEPS, st.integers(0, 2)), max_size=6))
    def check(steps):
        history = []
        for step, number in [*steps, ({"do": "remove"}, 0)]:
            history.append(snapshot())
            take(survey, WALL, **step, **({"id": ids(survey)[number]} if step["do"] == "change" else {}))
            assert len(set(ids(survey))) == len(ids(survey))
        for earlier in reversed(history):
            assert undo_step(survey) == WALL and snapshot() == earlier

    check()
    with pytest.raises(WallscanError, match="nothing to undo"):
        undo_step(survey)


def test_a_note_decides_nothing(survey):
    entry = take(survey, WALL, "change", id=ids(survey)[1], note="ask the owner").entries[1]
    assert (entry.state, entry.note) == ("check this", "ask the owner")


def test_nothing_is_signed_for_unseen(survey):
    with pytest.raises(WallscanError, match="has changed"):
        take(survey, WALL, "sign", shown=ids(survey)[1:])


def test_storeys_follow_the_floors_of_registered_scans(tmp_path):
    with Survey(tmp_path / "job.sqlite", writing=True) as survey:
        for name, z_m in (("Attic", 3.0), ("Room 10", 0.2), ("Room 9", 0.0)):
            record_room(survey, name, Pose(translation_m=(50 * z_m, 0, z_m)), "site")
        storeys = Reader(survey).building().storeys
    assert {storey.name: [room.name for room in storey.rooms] for storey in storeys} == {
        "Storey 1": ["Room 9", "Room 10"],
        "Storey 2": ["Attic"],
    }


def test_training_takes_the_signed_walls(survey):
    with pytest.raises(WallscanError, match="no wall that is signed off"):
        read_labelled(survey.path)
    take(survey, WALL, "add", label="thermostat", at_mm=(200, 1000))
    take(survey, WALL, "sign")
    (labelled,) = read_labelled(survey.path)
    assert [mark.label for mark in labelled.marks] == ["thermostat", "switch", "socket"]
    assert labelled.centres_mm.tolist() == [[200, 1000], [1550, 1450], [2500, 2200]]
    assert labelled.view.around(labelled.centres_mm[1], 4, 5).max() < 60
    assert labelled.view.sees(np.array([(900.0, 1500), (200, 1000)])).tolist() == [False, True]  # a door


def test_a_streamed_wall_is_photographed_whole(tmp_path):
    wall, pixels = spotted_wall()
    with Bench(tmp_path / "job.sqlite") as bench:
        bench.open(b"a", wall)
        bench.tile(b"a", wall.rect, pixels)
        bench.settle()
        record(bench.survey, twin := replace(wall, name="twin"), [])
        album = Album(bench.survey)
        assert album.gaps_mm(wall) == album.gaps_mm(twin) == []
        assert np.corrcoef(album.pixels(wall)[..., 1].ravel(), pixels[..., 1].ravel())[0, 1] > 0.7  # of noise
        assert decode_image(album.whole(wall, 100)).shape[1] == 100


def test_a_stored_review_still_reads(tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / "survey-1.sqlite", tmp_path)
    with Survey(Path(path)) as survey:
        wall = Reader(survey).wall("finished")
        assert (wall.room, wall.storey, states(wall)[1]) == (
            "Hall",
            "Ground floor",
            ("thermostat", 700, "added"),
        )
        assert Reader(survey).wall("holed").removed
        assert decode_image(Album(survey).crop(wall.wall, 700, 150)).mean() == pytest.approx(200, abs=2)
