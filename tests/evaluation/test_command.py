import cv2
import pytest

from compiler.rendering.room import Frame, render_wall
from wallscan.cli import main


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two walls with a socket each. That of `check` is marked in the wrong place."""
    folder = tmp_path_factory.mktemp("walls")
    for name in ("a.png", "$b^$.png"):
        cv2.imwrite(folder / name, render_wall(0, 900, 600, [Frame(300, 300, ["socket"])]).pixels)
    (folder / "walls.csv").write_text("file,mm_per_px,bottom_mm,part\na.png,2,0,tune\n$b^$.png,2,0,check\n")
    (folder / "truth.csv").write_text(
        "wall,label,x_px,y_px,w_px,h_px\na.png,socket,150,150,40,40\n$b^$.png,socket,350,150,40,40\n"
    )
    return folder


def rows(capsys):
    return {line.split("  ")[0]: line.split() for line in capsys.readouterr().out.splitlines()}


def test_reports_and_draws(folder, tmp_path, capsys):
    assert main(["evaluate", str(folder), "--out", str(tmp_path / "new")]) == 0
    report = rows(capsys)
    assert report["overall"][1:5] == ["2", "0.500", "0.500", "0.500"]
    assert (report["part tune"][5], report["part check"][5]) == ("1.000", "0.000")
    assert (report["socket"], report["nothing"]) == (["socket", "1", "1"], ["nothing", "1"])
    for name in ("precision-recall.png", "misses.png", "false-hits.png"):
        assert cv2.imread(tmp_path / "new" / name).std() > 10


def test_one_part_under_disturbances(folder, capsys):
    assert main(["evaluate", str(folder), "--part", "tune", "--robustness"]) == 0
    report = rows(capsys)
    assert "part check" not in report
    assert report["overall"][1] == "1" and report["JPEG quality 60"][-2] == "1.000"


def test_an_unknown_part_lists_the_known_ones(folder, capsys):
    assert main(["evaluate", str(folder), "--part", "test"]) == 1
    assert "check, tune" in capsys.readouterr().err
