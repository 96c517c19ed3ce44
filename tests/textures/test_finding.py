import unicodedata

import numpy as np
import pytest

from edge.textures import find_textures, write_image
from protocol.errors import WallscanError


def folder_of(folder, names, table=None):
    folder.mkdir(exist_ok=True)
    for name in names:
        write_image(folder / name, np.zeros((8, 8, 3), np.uint8))
    if table is not None:
        (folder / "walls.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    return folder


def outcomes(*paths, **scale):
    """By name, each texture's measurements or its message."""
    found = {}
    for texture in find_textures(paths, **scale):
        try:
            wall, _ = texture.load()
            found[texture.name] = wall.mm_per_px, wall.bottom_mm
        except WallscanError as error:
            found[texture.name] = str(error)
    return found


@pytest.mark.parametrize(
    "table",
    [
        "file,mm_per_px,bottom_mm\nKüche 1.JPG,1.25,-1200.5",
        "\ufefffile;mm_per_px;bottom_mm\r\nKüche 1.JPG;1,25;-1.200,5\r\n;;\r\n",
        "sep=;\nfile;mm_per_px;bottom_mm\nKüche 1.JPG;1.250;-1 200,5\n",
        'Survey of 3 May,,\n\n File , MM per px ,Bottom_mm,note\n"küche 1.jpg","1,25","-1,200.5",ok\n',
        "bottom_mm\tfile\tmm_per_px\t\n−1200.5\tKüche 1\t1.25E+00\t\n",
        "file,mm_per_px,bottom_mm\rC:\\job\\Küche 1.JPG,1.25,-1200.5\rKüche 1.JPG,1.25,-1200.5\r",
        unicodedata.normalize("NFD", "file,mm_per_px,bottom_mm\nKüche 1.JPG,1.25,-1200.5"),
    ],
)
def test_walls_csv_as_spreadsheets_save_it(tmp_path, table):
    assert outcomes(folder_of(tmp_path, ["Küche 1.JPG"], table)) == {"Küche 1.JPG": (1.25, -1200.5)}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.png;2;1.200", "row 3: bottom_mm is 1.200, which could be 1.2 or 1200"),
        ("a.png;two;0", "row 3: mm_per_px is 'two', which is not a number"),
        ("a.png;0;0", "not between 0.1 and 10"),
        ("a.png;nan;0", "not between"),
        ("a.png;1;5;0", "more values than columns"),
        ("a.png;;0", "--mm-per-px"),
        ("", "--mm-per-px"),
        ("a.png;2;0\na.png;3;0", "row 4: a.png has other measurements in row 3"),
    ],
)
def test_a_bad_row_costs_only_its_own_texture(tmp_path, row, cause):
    found = outcomes(folder_of(tmp_path, ["a.png", "b.png"], f"file;mm_per_px;bottom_mm\nb.png;2;\n{row}"))
    assert cause in found["a.png"]
    assert found["b.png"] == (2, None)


@pytest.mark.parametrize(
    ("table", "cause"),
    [(None, "--mm-per-px"), ("", "header row"), ("file,mm_per_px\nä,1".encode("cp1252"), "save it as UTF-8")],
)
def test_a_folder_without_scales_gets_one_message(tmp_path, table, cause):
    (message,) = outcomes(folder_of(tmp_path, ["a.png", "b.png"], table)).values()
    assert cause in message


def test_a_listed_texture_that_is_missing_is_reported(tmp_path):
    found = outcomes(folder_of(tmp_path, ["a.png"], "file,mm_per_px\na.png,1\ngone.png,1"))
    assert "row 3: there is no texture gone.png" in found["gone.png"]


def test_options_overrule_the_table_and_a_single_file_uses_its_folders(tmp_path):
    path = folder_of(tmp_path, ["a.png"], "file,mm_per_px,bottom_mm\na.png,1,50") / "a.png"
    assert outcomes(path) == {"a.png": (1, 50)}
    assert outcomes(path, mm_per_px=3) == {"a.png": (3, 50)}
    assert outcomes(path, bottom_mm=0) == {"a.png": (1, 0)}


@pytest.mark.parametrize("scale", [0, -1, float("nan"), 1000])
def test_an_impossible_scale_is_refused(tmp_path, scale):
    with pytest.raises(WallscanError, match="mm_per_px"):
        find_textures([tmp_path], scale)


def test_every_texture_comes_once_with_a_name_of_its_own(tmp_path):
    hall = folder_of(tmp_path / "hall", ["north.png", "north.jpg", "._north.jpg"])
    bath = folder_of(tmp_path / "bath", ["north.png"])
    textures = find_textures([hall, bath, hall / ".." / "bath" / "north.png"], 1)
    assert [texture.name for texture in textures] == ["north.jpg", "hall/north.png", "bath/north.png"]
