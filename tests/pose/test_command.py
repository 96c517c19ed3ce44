import csv
import shutil

import cv2
import numpy as np
import pytest

from edge.pose.frames import frames_in
from tests.pose.turntable import box, photograph, write_frames
from wallscan.cli import main


def wallscan_pose(*arguments):
    return main(["pose", *map(str, arguments)])


def test_from_frames_to_a_table_and_pictures(meter, front, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "notes.txt").write_text("not a model")
    panel = write_frames(tmp_path / "panel", box(2), range(90, 151, 15))
    assert wallscan_pose("train", front, "--out", "models/meter.pose") == 0
    assert "No angle can be given from 45° to 330°" in capsys.readouterr().err
    assert wallscan_pose("train", panel, "--out", "models/=panel.model", "--method", "thesis") == 0
    for name, picture in {
        "a": photograph(meter, -8),
        "b": photograph(box(2), 112),
        "c": photograph(box(3), 0),
    }.items():
        cv2.imwrite(f"{name}.png", picture)

    assert (
        wallscan_pose("estimate", "models", ".", "--out", "poses.csv", "--draw", "out", "--plot", "out") == 0
    )

    a, b, c = csv.DictReader((tmp_path / "poses.csv").read_text().splitlines())
    assert (a["file"], a["object"], a["reason"]) == ("a.png", "meter", "")
    assert float(a["azimuth_deg"]) == pytest.approx(352, abs=0.7)
    assert 0 < float(a["uncertainty_deg"]) < 1 and 100 < int(a["width_px"]) < 200
    assert (b["object"], float(b["azimuth_deg"])) == ("'=panel", pytest.approx(112, abs=3))
    assert (c["object"], c["azimuth_deg"], c["left_px"], c["reason"][:6]) == ("", "", "", "absent")
    for kind in ("matches.jpg", "likelihood.png"):
        coloured = [np.sum(np.ptp(cv2.imread(f"out/{name}-{kind}"), axis=2) > 80) for name in "abc"]
        assert min(coloured[:2]) > 300 and coloured[2] < coloured[0]


def test_a_bad_picture_costs_the_others_nothing(model, full_turn, tmp_path, capsys):
    model.save(tmp_path / "meter.pose")
    (tmp_path / "bad.png").write_text("no")
    assert wallscan_pose("estimate", tmp_path / "meter.pose", tmp_path / "bad.png", full_turn / "03.png") == 1
    out, err = capsys.readouterr()
    assert [row["object"] for row in csv.DictReader(out.splitlines())] == ["meter"]
    assert "bad.png: not a readable" in err


def test_pictures_of_the_same_name_are_all_drawn(model, full_turn, front, tmp_path):
    model.save(tmp_path / "meter.pose")
    wallscan_pose(
        "estimate", tmp_path / "meter.pose", full_turn / "00.png", front / "00.png", "--draw", tmp_path
    )
    assert len(list(tmp_path.glob("*-matches.jpg"))) == 2


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("00.png,0\n01.png,10\n02.png,360", "3 to 180 different angles, not 2"),
        ("00.png,0\n01.png,40\n02.png,80", "at most 33° apart"),
        ("00.png,0\nlost.png,10", "row 3: there is no file 'lost.png'"),
        ("00.png,0\n00.png,10", "row 3: 00.png already has another angle"),
        ("00.png,north", "row 2: azimuth_deg is 'north'"),
        ("00.png,nan", "row 2: azimuth_deg is nan"),
        ("", "not 0"),
    ],
)
def test_bad_angles_get_one_line(front, tmp_path, capsys, rows, message):
    folder = shutil.copytree(front, tmp_path / "frames")
    (folder / "angles.csv").write_text(f"file,azimuth_deg\n{rows}")
    assert wallscan_pose("train", folder, "--out", tmp_path / "x.pose") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "x.pose").exists()


@pytest.mark.parametrize("texture", [np.zeros_like, np.copy])
def test_pictures_in_which_nothing_turns_make_no_model(meter, tmp_path, capsys, texture):
    write_frames(tmp_path, [texture(face) for face in meter], [0] * 4)
    (tmp_path / "angles.csv").write_text("file,azimuth_deg\n00.png,0\n01.png,15\n02.png,30\n03.png,45")
    assert wallscan_pose("train", tmp_path, "--out", tmp_path / "x.pose") == 1
    assert "texture that turns with it" in capsys.readouterr().err


def test_angles_are_read_as_a_european_spreadsheet_on_a_mac_saves_them(tmp_path):
    (tmp_path / "zähler.png").touch()
    (tmp_path / "angles.csv").write_text("File;Azimuth deg\nza\u0308hler.png;-7,5\n", "utf-8-sig")
    (frame,) = frames_in(tmp_path)
    assert frame.path.samefile(tmp_path / "zähler.png")
    assert frame.azimuth_deg == -7.5


def test_the_users_own_files_are_not_overwritten(model, front, tmp_path):
    model.save(tmp_path / "meter.pose")
    before = {path: path.read_bytes() for path in front.iterdir()}
    assert wallscan_pose("train", front, "--out", front / "00.png") == 1
    assert wallscan_pose("estimate", tmp_path / "meter.pose", front, "--out", front / "angles.csv") == 1
    assert {path: path.read_bytes() for path in front.iterdir()} == before
