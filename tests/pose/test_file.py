import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from edge.model.file import DEFAULT_MODEL
from protocol.errors import WallscanError
from tests.pose.turntable import photograph
from wallscan import pose

STORED = Path(__file__).parents[1] / "fixtures" / "pose-1"


def test_a_model_of_format_1_gives_the_answer_that_it_always_gave():
    found = pose.estimate(pose.Recogniser.load(STORED / "box.pose"), STORED / "at-22.jpg")
    assert (found.name, found.azimuth_deg) == ("box", pytest.approx(22, abs=0.4))
    assert len(found.matches) == pytest.approx(142, rel=0.05)


def test_saving_keeps_the_answers_and_training_is_repeatable(meter, front, tmp_path):
    model, picture = pose.train(front), photograph(meter, 8)
    model.save(tmp_path / "a")
    pose.train(front).save(tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    before, after = pose.Recogniser({"a": model}), pose.Recogniser.load(tmp_path / "a")
    assert after.estimate(picture).azimuth_deg == pytest.approx(before.estimate(picture).azimuth_deg, abs=0.1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pose_format_version": 2}, "format 2 is newer"),
        ({"azimuths_deg": [0, 10, 20]}, "damaged"),
        ({"azimuths_deg": [30, 20, 10, 5]}, "damaged"),
        ({"ridge": 0}, "damaged"),
        ({"method": "other"}, "damaged"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(tmp_path, change, message):
    with zipfile.ZipFile(STORED / "box.pose") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
        bad.writestr("manifest.json", json.dumps(json.loads(good.read("manifest.json")) | change))
        bad.writestr("sightings.bin", good.read("sightings.bin"))
    with pytest.raises(WallscanError, match=message):
        pose.PoseModel.load(tmp_path / "bad")


def test_tracks_that_do_not_fit_are_refused(model, tmp_path):
    tracks = model.tracks
    for change in ({"numbers": tracks.numbers[::-1]}, {"places": tracks.places * np.nan}):
        replace(model, tracks=replace(tracks, **change)).save(tmp_path / "bad")
        with pytest.raises(WallscanError, match="damaged"):
            pose.PoseModel.load(tmp_path / "bad")


def test_other_files_are_refused(tmp_path):
    (tmp_path / "half").write_bytes((STORED / "box.pose").read_bytes()[:5000])
    for path in (tmp_path / "half", STORED / "at-22.jpg", DEFAULT_MODEL):
        with pytest.raises(WallscanError, match="not a wallscan pose model"):
            pose.PoseModel.load(path)
