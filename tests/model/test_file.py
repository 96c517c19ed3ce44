import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import wallscan
from edge.engine.loading import with_overrides
from edge.model.file import Model
from edge.model.library import digest_of
from edge.model.manifest import FORMAT_VERSION, HeightBand
from protocol.errors import WallscanError

FIXTURES = Path(__file__).parents[1] / "fixtures"
SMALL = FIXTURES / "model-1" / "small.model"


def edited(path, members=(), **fields):
    """The small model with other members or manifest fields. A member of None is left out."""
    with zipfile.ZipFile(SMALL) as old, zipfile.ZipFile(path, "w") as new:
        contents = {name: old.read(name) for name in old.namelist()}
        contents["manifest.json"] = json.dumps(json.loads(contents["manifest.json"]) | fields)
        for name, data in (contents | dict(members)).items():
            if data is not None:
                new.writestr(name, data)
    return path


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_stored_model_of_each_format_still_finds_its_devices(version):
    folder = FIXTURES / f"model-{version}"
    ((_, found),) = wallscan.detect(folder, detector=wallscan.load_detector(folder / "small.model"))
    found = found[np.argsort(found.x_px)]
    assert found.labels.tolist() == ["switch", "socket", "socket"]
    np.testing.assert_allclose(np.c_[found.x_px, found.y_px], [(150, 125), (350, 500), (385, 500)], atol=5)


def test_saving_what_was_loaded_loses_nothing(tmp_path):
    (model := Model.load(SMALL)).save(tmp_path / "copy.model")
    copy = Model.load(tmp_path / "copy.model")
    assert (copy.manifest, copy.forests_digest) == (model.manifest, digest_of(model.forests))
    np.testing.assert_equal(copy.arrays, model.arrays)


@pytest.mark.parametrize(
    ("members", "fields", "cause"),
    [
        ({}, {"format_version": FORMAT_VERSION + 1, "novel": 1}, f"format {FORMAT_VERSION + 1} is newer"),
        ({}, {"treshold": 0.5}, "treshold"),
        ({}, {"threshold": 2}, "threshold"),
        ({}, {"judge": {"kind": "oracle", "version": 1, "settings": {}}}, "'oracle' judge"),
        ({"manifest.json": None}, {}, "not a wallscan model"),
        ({"manifest.json": "{"}, {}, "not a wallscan model"),
        ({"arrays/extra.npy": b"\x80\x04K\x01."}, {}, "pickle"),
    ],
)
def test_a_wrong_model_is_refused_by_name(tmp_path, members, fields, cause):
    with pytest.raises(WallscanError, match=cause):
        wallscan.load_detector(edited(tmp_path / "wrong.model", members, **fields))


def test_a_model_that_lacks_a_part_is_refused(tmp_path):
    with zipfile.ZipFile(SMALL) as archive:
        parts = archive.namelist()
    for part in parts:
        with pytest.raises(WallscanError, match="damaged"):
            wallscan.load_detector(edited(tmp_path / "partial.model", {part: None}))


@pytest.mark.parametrize("share", [0, 0.3, 0.99])
def test_a_truncated_model_is_refused(tmp_path, share):
    data = SMALL.read_bytes()
    (path := tmp_path / "cut.model").write_bytes(data[: int(share * len(data))])
    with pytest.raises(WallscanError, match=r"cut\.model is not a wallscan model"):
        Model.load(path)


def test_a_missing_or_huge_model_is_refused(tmp_path, monkeypatch):
    with pytest.raises(WallscanError, match="no such model"):
        Model.load(tmp_path / "none.model")
    monkeypatch.setattr("edge.archive.MAX_UNPACKED_BYTES", 100)
    with pytest.raises(WallscanError, match="unpacks to more"):
        Model.load(SMALL)


def test_a_prior_file_changes_only_what_it_names(tmp_path):
    model = Model.load(SMALL)
    (path := tmp_path / "uk.toml").write_text(
        "\ufeff[[bands.socket]]\ncentre_mm = 450\nsigma_mm = 90", "utf-8"
    )
    before, after = model.manifest.prior, with_overrides(model, prior=path).manifest.prior
    assert after.bands == before.bands | {"socket": [HeightBand(centre_mm=450, sigma_mm=90)]}
    assert after.lowest == before.lowest < 1
    assert not with_overrides(model, prior="off").manifest.prior.bands


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lowest = 0,5", "line 1"),
        ("lowst = 0.5", "lowst"),
        ("bands.plug = []", "no class 'plug'"),
        ("bands.socket = [{centre_mm = 300, sigma_mm = 0}]", "sigma_mm"),
        ("bands.socket = [{centre_mm = nan, sigma_mm = 50}]", "centre_mm"),
    ],
)
def test_a_wrong_prior_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "prior.toml").write_text(text)
    with pytest.raises(WallscanError, match=cause):
        with_overrides(Model.load(SMALL), prior=path)
