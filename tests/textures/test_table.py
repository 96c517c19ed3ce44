import csv

from hypothesis import given
from hypothesis import strategies as st

from edge.exports.table import COLUMNS, detections_table, write_csv
from edge.tables import read_table
from protocol.detections import Detection, Detections
from protocol.wall import Wall

FOUND = Detections.of([Detection("socket", 0.9, 100.0, 850.0), Detection("switch", 0.4, 7.5, 0.0, True)])


def test_places_in_millimetres_and_doubtful_rows_only_on_request():
    results = [(Wall("a", 500, 1000, 2, -20), FOUND), (Wall("b", 500, 1000, 2), FOUND[:1])]
    assert detections_table(results).splitlines() == [
        "wall,label,score,x_px,y_px,along_mm,height_mm",
        "a,socket,0.9,100.0,850.0,200,280",
        "b,socket,0.9,100.0,850.0,200,",
    ]
    assert detections_table(results, doubtful=True).splitlines()[2] == "a,switch,0.4,7.5,0.0,15,1980,1"


@given(name=st.text("=+-@'\",;<>ü1 \n", min_size=1).map(str.strip))
def test_a_name_stays_text_and_reads_back(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("table") / "found.csv"
    write_csv(path, [(Wall(name, 500, 1000, 2), FOUND)])
    with path.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert not row["wall"].startswith(tuple("=+-@"))
    assert read_table(path, COLUMNS)[0].text("wall") == name
