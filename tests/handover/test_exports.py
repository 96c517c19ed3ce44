import csv
import json
import sys

import ezdxf
import ifcopenshell
import ifcopenshell.geom
import ifcopenshell.validate
import numpy as np
import pytest
from ifcopenshell.util.element import get_container, get_psets
from ifcopenshell.util.placement import get_local_placement

from edge.exports.handover import _WRITERS
from edge.review.reading import Reader
from edge.survey.photos import photograph
from edge.tables import read_table
from edge.vision.view import View
from protocol.room import Failure, Pose
from protocol.wall import Rect
from tests.handover.surveys import GRID, NAMES, bare_wall, found, record, record_room, take
from wallscan.cli import main

TRUE_M = GRID.apply([(-2, 0.05, -0.45), (-2, 1, -1.2), (1, 1.5, -1.2), (1.071, 1.5, -1.2), (2, 0.8, -0.35)])
ON_WALLS_MM = [(1550, 1050), (2500, 300), (3000, 300), (3071, 300), (700, 1150)]


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def texts_of(path):
    return [text.plain_text() for text in ezdxf.readfile(path).modelspace().query("TEXT")]


def symbols_of(document, view):
    return list(document.modelspace().query(f'INSERT[name ? ".*_{view}" & layer != "E-CHCK"]'))


def add_incomplete_wall(survey):
    """Two thirds of 7.5 m² never came."""
    wall, part = bare_wall("Hall"), Rect(0, 0, 100, 250)
    with survey.transaction():
        key = survey.begin_wall(wall, "", "")
        survey.add_photo(key, photograph(View(wall, np.zeros((250, 100, 3), np.uint8)), part))
        survey.database.execute(
            "UPDATE walls SET stored_px = ?, searched = 0.33 WHERE id = ?", (part.area_px, key)
        )


def test_tables_have_a_row_for_each_device(export):
    rows, document = rows_of(export(".csv")), json.loads(export(".json").read_bytes())
    assert [(int(row["along_mm"]), int(row["height_mm"])) for row in rows] == ON_WALLS_MM
    assert np.abs([[float(row[f"{axis}_m"]) for axis in "xyz"] for row in rows] - TRUE_M).max() < 0.001
    assert [row["id"] for row in rows] == [device["id"] for device in document["devices"]]
    assert {(row["room"], row["review"]) for row in rows} == {("Kitchen", "unreviewed")}
    assert document["draft"] and [row["score"] for row in document["candidates"]] == [0.4]


def test_the_dxf_is_sound_and_true(export):
    document = ezdxf.readfile(export(".dxf", "--cables"))
    audit, space = document.audit(), document.modelspace()
    assert not audit.errors and not audit.fixes and document.units == ezdxf.units.MM
    plan = symbols_of(document, "PLAN")
    assert np.abs([symbol.dxf.insert.xyz for symbol in plan] - 1000 * TRUE_M).max() < 1
    assert [symbol.dxf.layer for symbol in plan] == ["E-LITE-SWCH", *["E-POWR-WALL"] * 4]
    assert [symbol.get_attrib_text("ID") for symbol in plan] == [row["id"] for row in rows_of(export(".csv"))]

    outlines = [line for line in space.query('LWPOLYLINE[layer == "A-WALL"]') if line.closed]
    origins = [outlines[number][0][:2] for number in (0, 0, 1, 1, 2)]
    drawn = [symbol.dxf.insert.xyz[:2] for symbol in symbols_of(document, "ELEVATION")]
    assert np.abs(np.subtract(drawn, origins) - ON_WALLS_MM).max() < 1
    printed = [int(each.get_geometry_block().query("MTEXT")[0].text) for each in space.query("DIMENSION")]
    assert sorted(printed) == [300, 300, 500, 700, 929, 1000, 1050, 1150, 1450, 3000, 3000, 4000, 4000]
    for query in ('INSERT[layer == "E-CHCK"]', 'HATCH[layer == "E-UNSN"]', '*[layer == "E-CABL-ESTM"]'):
        assert len(space.query(query)) >= 2


def test_rooms_that_are_not_registered_lie_apart_and_say_so(survey, export):
    record_room(survey, "Twin")
    path = export(".dxf")
    places = np.array([symbol.dxf.insert.xyz for symbol in symbols_of(ezdxf.readfile(path), "PLAN")])
    assert np.abs(places[5:] - places[:5] - (7000, 0, 0)).max() < 1
    assert "Moved by 7 m in x and 0 m in y" in texts_of(path)
    assert any("Not all scans are registered" in text for text in texts_of(path))


def test_the_ifc_is_valid_and_true(survey, export):
    record_room(survey, "Loft", Pose())
    take(survey, "Loft wall 1", "name", room="Loft", storey="Upstairs")
    for number, label in enumerate(("thermostat", "data outlet", "tv outlet", "bell"), 1):
        take(survey, "Loft wall 4", "add", label=label, at_mm=(500 * number, 1000))
    record(survey, bare_wall("bare", None), [found("socket", 500, 500)])
    model, log = ifcopenshell.open(export(".ifc")), ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log, express_rules=True)
    assert model.schema == "IFC4" and log.statements == []

    rows = [row for row in rows_of(export(".csv")) if row["room"] == "Kitchen"]
    by_tag = {element.Tag: element for element in model.by_type("IfcElement")}
    devices = [by_tag[row["id"]] for row in rows]
    assert [device.is_a() for device in devices] == ["IfcSwitchingDevice", *["IfcOutlet"] * 4]
    assert (
        np.abs([get_local_placement(each.ObjectPlacement)[:3, 3] for each in devices] - TRUE_M).max() < 0.001
    )
    assert get_psets(devices[0])["Wallscan_Survey"]["review"] == "unreviewed"
    assert [storey.Name for storey in model.by_type("IfcBuildingStorey")] == ["Storey 1", "Upstairs"]
    kitchen = get_container(devices[0])
    shape = ifcopenshell.geom.create_shape(ifcopenshell.geom.settings(), kitchen)
    corners_m = np.reshape(shape.geometry.verts, (-1, 3))
    assert kitchen.Name == "Kitchen" and len(corners_m) == 8 and np.ptp(corners_m[:, 2]) == pytest.approx(2.5)


def test_wiregen_gets_joined_walls_and_boxes_from_their_top_left(export):
    symbols = json.loads(export(".wiregen.json").read_bytes())
    walls = [symbol for symbol in symbols if symbol["label"] == "WALL"]
    by_left = {wall["left"]: wall["attributes"] for wall in walls}
    for wall in walls:
        own = wall["attributes"]
        end_mm = own["origin"] + np.multiply(own["x"], own["width"])
        assert np.abs(end_mm - by_left[wall["right"]]["origin"]).max() < 1
    boxes = {symbol["label"]: symbol["attributes"] for symbol in symbols}
    assert [boxes["SWITCH"][key] for key in ("wallid", "left", "top")] == ["Kitchen wall 1", 1510, 1410]
    assert [boxes["DOOR"][key] for key in ("left", "top", "width", "height")] == [500, 450, 900, 2050]


def test_names_stay_text(survey, export):
    for name in NAMES:
        record(survey, bare_wall(name), [found("socket", 500, 300)])
        take(survey, name, "name", room=name, storey=name)
    names, table = set(NAMES), export(".csv")
    assert names < {row.text("wall") for row in read_table(table, ["wall"])}
    assert "'=1+1" in {row["wall"] for row in rows_of(table)} & {row["room"] for row in rows_of(table)}
    assert names < {device["wall"] for device in json.loads(export(".json").read_bytes())["devices"]}
    assert names < {
        each["attributes"].get("wallid") for each in json.loads(export(".wiregen.json").read_bytes())
    }
    model = ifcopenshell.open(export(".ifc"))
    assert all(names < {each.Name for each in model.by_type(kind)} for kind in ("IfcWall", "IfcSpace"))
    texts = texts_of(export(".dxf"))
    assert names < set(texts) and any("laid side by side" in text for text in texts)


def test_an_incomplete_wall_says_so_in_every_format(survey, export):
    add_incomplete_wall(survey)
    survey.record_failure(Failure("Cellar", "the scan has no colour"))
    assert Reader(survey).wall("Hall").unseen == [("not searched", 1000, 0, 3000, 2500)]
    model, symbols = ifcopenshell.open(export(".ifc")), json.loads(export(".wiregen.json").read_bytes())
    for rows in (
        rows_of(export(".csv")),
        json.loads(export(".json").read_bytes())["walls"],
        [symbol["attributes"] for symbol in symbols if symbol["label"] == "WALL"],
        [get_psets(wall)["Wallscan_Survey"] for wall in model.by_type("IfcWall")],
    ):
        incomplete = [row for row in rows if row["wall_state"] == "incomplete"]
        assert [(row["wall"], float(row["wall_missing_m2"])) for row in incomplete] == [("Hall", 5.0)]
    for text in (" ".join(texts_of(export(".dxf"))), export(".html").read_text("utf-8")):
        assert "INCOMPLETE: 5.00 m² missing" in text and "Cellar: the scan has no colour" in text


def test_the_review_governs_every_format(survey, export):
    switch, candidate, socket = (entry.id for entry in Reader(survey).wall("Kitchen wall 1").entries)
    take(survey, "Kitchen wall 1", "change", id=socket, kept=False)
    take(survey, "Kitchen wall 1", "change", id=candidate, label="thermostat")
    take(survey, "Kitchen wall 3", "remove")
    for number in (1, 2):
        take(survey, f"Kitchen wall {number}", "sign")
    assert all("DRAFT" in export(suffix).read_text("utf-8") for suffix in (".dxf", ".html", ".ifc"))
    take(survey, "Kitchen wall 4", "sign")
    for suffix in _WRITERS:
        text = export(suffix).read_text("utf-8")
        assert all(word in text for word in (switch, candidate, "thermostat", "relabelled", "Kitchen"))
        assert not any(word in text for word in (socket, "wall 3", "DRAFT"))
        assert suffix in (".csv", ".wiregen.json") or "Floors and ceilings were not searched" in text


@pytest.mark.parametrize("suffix", _WRITERS)
def test_a_failed_export_leaves_the_old_file(survey, tmp_path, monkeypatch, capsys, suffix):
    def fail(_, draft):
        draft.write_text("half")
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "out").mkdir()
    (path := folder / f"old{suffix}").write_text("last week's")
    monkeypatch.setattr(f"edge.exports.{_WRITERS[suffix].replace(':', '.')}", fail)
    assert main(["export", str(survey.path), "--out", str(path)]) == 1
    assert [file.read_text() for file in folder.iterdir()] == ["last week's"]
    assert "No space left" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("job.sqlite --out a.csv a.pdf", "must end in one of"),
        ("job.sqlite --out nowhere/a.csv", "no folder"),
        ("job.sqlite --out a.csv --cables", "needs a .dxf or .html"),
        ("job.sqlite --out a.dxf --photos", "needs an .html"),
        ("job.sqlite --out a.dxf --cables --zones z.toml", "z.toml"),
        ("job.sqlite --out a.csv a.ifc", ".[ifc]"),
        ("none.sqlite --out a.csv", "no such survey"),
    ],
)
def test_bad_requests_get_one_line_and_no_file(survey, tmp_path, monkeypatch, capsys, line, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "ifcopenshell", None)
    monkeypatch.delitem(sys.modules, "edge.exports.ifc", raising=False)
    assert main(["export", *line.split()]) == 1
    (complaint,) = capsys.readouterr().err.splitlines()
    assert message in complaint and not list(tmp_path.glob("a.*"))
