import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compiler.datasets.labelled import Mark
from compiler.datasets.reading import read_labelled
from edge.textures import write_image
from protocol.errors import WallscanError

WIDTH, HEIGHT = 200, 100
CLASSES = ["socket", "switch", "ignore"]
SOCKET = Mark("socket", 50, 40, 20, 10)


def put(path, text=None):
    """A text file or, without text, a picture."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is None:
        write_image(path, np.zeros((HEIGHT, WIDTH, 3), np.uint8))
    else:
        path.write_text(text, encoding="utf-8")


def as_csv(folder, marks):
    put(folder / "Küche.png")
    rows = (";".join(["Küche", *map(str, mark)]) for mark in marks)
    put(folder / "truth.csv", "\n".join(["wall;label;x_px;y_px;w_px;h_px", *rows]))


def as_coco(folder, marks, width=WIDTH):
    put(folder / "images" / "Küche.png")
    coco = {
        "images": [{"id": 7, "file_name": "Küche.png", "width": width, "height": HEIGHT}],
        "categories": [{"id": n, "name": mark.label} for n, mark in enumerate(marks)],
        "annotations": [
            {"image_id": 7, "category_id": n, "bbox": [x - w / 2, y - h / 2, w, h]}
            for n, (_, x, y, w, h) in enumerate(marks)
        ],
    }
    put(folder / "annotations" / "instances.json", json.dumps(coco))


def as_yolo(folder, marks):
    put(folder / "images" / "train" / "Küche.png")
    put(folder / "data.yaml", "names:\n" + "".join(f"  {n}: {mark.label}\n" for n, mark in enumerate(marks)))
    rows = (
        f"{n} {x / WIDTH} {y / HEIGHT} {w / WIDTH} {h / HEIGHT}\n" for n, (_, x, y, w, h) in enumerate(marks)
    )
    put(folder / "labels" / "train" / "Küche.txt", "".join(rows))


def as_voc(folder, marks):
    put(folder / "JPEGImages" / "Küche.png")
    objects = (
        f"<object><name>{label}</name><bndbox><xmin>{x - w / 2 + 1}</xmin><ymin>{y - h / 2 + 1}</ymin>"
        f"<xmax>{x + w / 2}</xmax><ymax>{y + h / 2}</ymax></bndbox></object>"
        for label, x, y, w, h in marks
    )
    put(folder / "Annotations" / "Küche.xml", f"<annotation>{''.join(objects)}</annotation>")


WRITERS = {
    as_csv: r"truth\.csv, row 3",
    as_coco: r"json, annotation 2",
    as_yolo: r"txt, row 2",
    as_voc: r"xml, object 2",
}
sides = st.integers(1, 60)
marks = st.builds(Mark, st.sampled_from(CLASSES), st.integers(0, WIDTH), st.integers(0, HEIGHT), sides, sides)


@given(write=st.sampled_from(list(WRITERS)), more=st.lists(marks, max_size=4))
def test_every_format_gives_back_its_marks(tmp_path_factory, write, more):
    write(folder := tmp_path_factory.mktemp("set"), written := [SOCKET, *more])
    (wall,) = read_labelled(folder, 2)
    assert [mark.label for mark in wall.marks] == [mark.label for mark in written]
    np.testing.assert_allclose([mark[1:] for mark in wall.marks], [mark[1:] for mark in written], atol=1e-9)


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        (SOCKET._replace(x_px=WIDTH + 1), "lies outside Küche.png"),
        (SOCKET._replace(label="soket"), "unknown class 'soket'"),
        (SOCKET._replace(w_px=0), "above 0"),
    ],
)
def test_a_bad_label_is_named_by_file_and_row(tmp_path, write, mark, cause):
    write(tmp_path, [SOCKET._replace(label="Socket"), mark])
    with pytest.raises(WallscanError, match=f"{WRITERS[write]}: .*{cause}"):
        list(read_labelled(tmp_path, 2, CLASSES))


@pytest.mark.parametrize("write", WRITERS)
def test_sets_without_devices_scales_or_pictures_are_refused(tmp_path, write):
    write(tmp_path, [SOCKET._replace(label="ignore")])
    with pytest.raises(WallscanError, match="marks no devices"):
        read_labelled(tmp_path, 2)
    with pytest.raises(WallscanError, match="--mm-per-px"):
        read_labelled(tmp_path)
    next(tmp_path.rglob("*.png")).unlink()
    with pytest.raises(WallscanError, match="there is no picture"):
        read_labelled(tmp_path, 2)


def test_a_wall_without_rows_is_bare_and_pictures_load_late(tmp_path):
    as_csv(tmp_path, [SOCKET])
    put(tmp_path / "bare.png")
    put(tmp_path / "torn.png", "torn")
    put(tmp_path / "walls.csv", "file,mm_per_px,bottom_mm\nKüche.png,2,5\nbare.png,1,\ntorn.png,1,")
    walls = read_labelled(tmp_path / "truth.csv")
    assert (len(walls), walls[0].wall.bottom_mm, walls[1].marks) == (3, 5, [])
    with pytest.raises(WallscanError, match="torn"):
        walls[2]


def test_labels_drawn_on_another_size_are_refused(tmp_path):
    as_coco(tmp_path, [SOCKET], width=2 * WIDTH)
    with pytest.raises(WallscanError, match="labelled at 400 × 100"):
        list(read_labelled(tmp_path, 2))


def test_flat_yolo_with_outlines(tmp_path):
    put(tmp_path / "a.png")
    put(tmp_path / "classes.txt", "switch\r\nsocket\r\n")
    put(tmp_path / "a.txt", "1 0.2 0.35 0.3 0.35 0.25 0.45\n\n")
    assert read_labelled(tmp_path, 2)[0].marks[0][1:] == pytest.approx(SOCKET[1:])
    put(tmp_path / "a.txt", "2 0.5 0.5 0.1 0.1")
    with pytest.raises(WallscanError, match="row 1: unknown class '2'"):
        read_labelled(tmp_path, 2)


@pytest.mark.parametrize(
    "names",
    [
        ("0_a.png", "1_a_b.png", "data_a.png"),
        ("background/a.png", "Socket/a.png", "data/a.png"),
    ],
)
def test_patch_folders(tmp_path, names):
    for name in names:
        put(tmp_path / name)
    found = sorted([mark[:3] for mark in patch.marks] for patch in read_labelled(tmp_path, 1))
    assert found == [[], [("data", 100, 50)], [("socket", 100, 50)]]


def test_walls_without_labels_are_not_taken_for_patches(tmp_path):
    with pytest.raises(WallscanError, match="holds no labelled pictures"):
        read_labelled(tmp_path, 1)
    put(tmp_path / "wall_1.png")
    with pytest.raises(WallscanError, match="a wall needs labels"):
        list(read_labelled(tmp_path, 8))
    put(tmp_path / "north.png")
    with pytest.raises(WallscanError, match=r"north\.png has no label"):
        read_labelled(tmp_path, 1)
