from xml.etree import ElementTree

import cv2
import numpy as np
import pytest

from compiler.elecdetec.labels import class_of, labels_of
from compiler.elecdetec.results import ResultWriter
from compiler.elecdetec.settings import DetectionSettings, read_ini
from compiler.native.loading import load_detector
from compiler.rendering.room import Frame, render_wall
from compiler.thesis.patches import augment
from edge.model.file import Model
from protocol.detections import Detection, Detections
from protocol.errors import WallscanError
from wallscan.cli import main

INI = """\ufeff[detection] ; what detection writes\r
result_directory_name = out 100%\r
  write_probability_maps = false\r
; a comment\r
filename_result_suffix = _found ; another\r
detection_label_thresholds = 0.26, 0.65\r
detection_labels = "1, 2"  # quoted\r
[common] ; both modes\r
file_extentions = png,JPG\r
"""


@pytest.fixture(scope="module")
def wall():
    return render_wall(0, 640, 320, [Frame(160, 160, ["socket"]), Frame(480, 160, ["switch"])], 1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, wall):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "walls").mkdir()
    cv2.imwrite("walls/wall.0.png", wall.pixels)
    return tmp_path / "walls"


def elecdetec(*arguments):
    return main(["elecdetec", *arguments])


def objects_in(path):
    """(label, x, y) for each, with the centre rounded to the nearest 40 px."""
    return sorted(
        (found.findtext("label"), *(40 * round(int(found.find("centerpoint").get(k)) / 40) for k in "xy"))
        for found in ElementTree.parse(path).getroot()
    )


def test_detects_with_the_default_model_and_settings(folder):
    assert elecdetec("-m", "detect", "-d", "walls") == 0
    names = {path.name.removeprefix("wall0-result") for path in (folder / "results").iterdir()}
    assert names == {".xml", ".png", "-probmap1.png", "-probmap2.png"}
    assert objects_in(folder / "results/wall0-result.xml") == [("1", 160, 160), ("2", 480, 160)]
    sockets = cv2.imread("walls/results/wall0-result-probmap1.png", cv2.IMREAD_UNCHANGED)
    assert sockets.shape == (320, 640)
    assert sockets[:, :320].max() > 127 > sockets[:, 320:].max()


def test_trains_from_patches_of_any_size_and_detects_with_that_model(folder, wall, tmp_path):
    (tmp_path / "patches").mkdir()
    rng = np.random.default_rng(0)
    for label, centre_mm in zip("13", wall.centres_mm, strict=True):
        for number, patch in enumerate(augment(wall.view.around(centre_mm, 164, 1), 12, rng)):
            cv2.imwrite(f"patches/{label}_{number}.png", cv2.resize(patch[2:-2, 2:-2], (96, 96)))
    for number, point_mm in enumerate(rng.uniform((60, 60), (580, 260), (160, 2))):
        if np.linalg.norm(wall.centres_mm - point_mm, axis=1).min() > 24:
            cv2.imwrite(f"patches/0_{number}.png", wall.view.around(point_mm, 128, 1))
    (tmp_path / "config.ini").write_text(
        "[training]\nmax_bootstrap_stages=2\n[detection]\ndetection_default_threshold=0.7"
    )
    assert elecdetec("--mode", "train", "--dir", "patches", "--config", "mine") == 0
    manifest = Model.load(tmp_path / "mine.xml").manifest
    assert (manifest.classes, manifest.screen) == (["socket", "3"], None)
    assert elecdetec("-m", "detect", "-d", "walls", "-c", "mine") == 0
    assert objects_in(folder / "results/wall0-result.xml") == [("1", 160, 160), ("3", 480, 160)]


def test_obeys_an_ini_as_the_original_ships_it(folder, tmp_path):
    (tmp_path / "my.ini").write_bytes(INI.encode())
    (folder / "skipped.jpg").write_bytes(b"")
    settings = read_ini(tmp_path / "my.ini").detection
    assert [settings.threshold(label) for label in (1, 2, 3)] == [0.26, 0.65, 0.5]
    assert elecdetec("-m", "detect", "-d", "walls", "-i", "my.ini") == 0
    assert {path.name for path in (folder / "out 100%").iterdir()} == {"wall0_found.xml", "wall0_found.png"}


def test_weights_thresholds_overlap_and_layout(folder):
    settings = DetectionSettings(
        detection_labels=(1,), detection_label_thresholds=(0.2,), max_boundingbox_overlap=0.4
    )
    writer = ResultWriter(folder, settings, load_detector())
    rows = [
        ("switch", 0.65, 140, 100),
        ("socket", 0.6, 100, 100),
        ("socket", 0.2, 160, 100),
        ("switch", 0.4, 9, 9),
    ]
    root = writer.document(
        folder / "a&b.jpg", writer.objects(Detections.of(Detection(*r) for r in rows))
    ).getroot()
    assert (root.tag, root.get("file")) == ("Image", str(folder / "a&b.jpg"))
    assert [(found.get("id"), float(found.findtext("weight"))) for found in root] == [("0", 0.75), ("1", 0.5)]
    assert [child.tag for child in root[0]] == ["label", "weight", "boundingbox", "centerpoint"]
    assert root[0][2].attrib == {"x": "36", "y": "36", "w": "128", "h": "128"}


def test_labels_survive_a_round_trip():
    assert labels_of([class_of(2), "lamp", class_of(7)]) == {"switch": 2, "lamp": 10, "7": 7}


def test_a_bad_picture_or_a_clash_of_names_costs_the_others_nothing(folder, capsys):
    (folder / "broken.jpg").write_bytes(b"no picture")
    cv2.imwrite("walls/wall0.jpg", np.zeros((50, 50, 3), np.uint8))
    assert elecdetec("-m", "detect", "-d", "walls") == 1
    errors = capsys.readouterr().err
    assert "broken.jpg" in errors and "would overwrite" in errors
    assert len(objects_in(folder / "results/wall0-result.xml")) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-m detect -d walls -c old", "retrain with `wallscan elecdetec -m train"),
        ("-m detect -d walls -c absent", "absent.xml: no such model"),
        ("-m detect -d walls -i absent.ini", "no such ini"),
        ("-m detect -d absent", "no such folder"),
        ("-m detect -d .", "holds no files"),
        ("-m train -d walls", "needs -c"),
        ("-m train -d walls -c old", "has no label"),
    ],
)
def test_bad_input_gets_one_line(arguments, cause, tmp_path, capsys):
    (tmp_path / "old.xml").write_text(old := '<?xml version="1.0"?>\n<opencv_storage/>')
    assert elecdetec(*arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (tmp_path / "old.xml").read_text() == old


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[detection]\ndetection_labels = 1", "differ in length"),
        ("[detection]\ndetection_default_threshold = 0,5", "detection_default_threshold"),
        ("[detection]\nwrite_probabilty_maps = true", "write_probabilty_maps"),
        ("[common]\npatch_window_size = 64", "must be 128"),
        ("background_label = 0", "no section"),
    ],
)
def test_a_wrong_ini_is_refused_with_its_cause(text, cause, tmp_path):
    (tmp_path / "bad.ini").write_text(text)
    with pytest.raises(WallscanError, match=cause):
        read_ini(tmp_path / "bad.ini")
