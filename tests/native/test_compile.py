import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compiler.native import build, cache, compile_forests, worker
from compiler.native.build import build_library
from compiler.native.trees import Trees
from edge.model.library import digest_of, load_library, read_label
from edge.model.targets import TARGETS, host_target
from protocol.errors import WallscanError
from tests.native.forests import every_shape, random_forest

SHAPES = every_shape()
ORACLES = {name: Trees(name, checkpoint) for name, checkpoint in SHAPES.items()}
TINY = {"tiny": random_forest(postprocessor="sigmoid")}
MAGIC = {"linux": b"\x7fELF", "macos": b"\xcf\xfa\xed\xfe", "windows": b"MZ"}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    path = tmp_path_factory.mktemp("Süd side") / "forests.lib"
    build_library(SHAPES, host_target(), path)
    return path


@pytest.fixture(scope="module")
def forests(library):
    return load_library(library, digest_of(SHAPES))


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The builds that an empty cache asks for."""
    asked = []
    monkeypatch.setenv("WALLSCAN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(build, "build_library", lambda *job: (asked.append(job), build_library(*job)))
    return asked


@given(name=st.sampled_from(sorted(SHAPES)), count=st.integers(1, 70), seed=st.integers(0, 2**32))
def test_any_number_of_rows_gets_treelites_answers(forests, name, count, seed):
    rows = np.random.default_rng(seed).normal(size=(count, ORACLES[name].features)).astype(np.float32)
    np.testing.assert_allclose(forests[name](rows), ORACLES[name].predict(rows), atol=1e-5)


@pytest.mark.parametrize("name", SHAPES)
def test_answers_depend_on_neither_the_processor_nor_the_other_rows(library, forests, name):
    rows = ORACLES[name].probes(50)
    plain = load_library(library, digest_of(SHAPES), processor=())[name]
    assert np.array_equal(forests[name](rows), np.vstack([plain(row[None]) for row in rows]))


def test_rows_may_be_strided_infinite_or_none(forests):
    rows = ORACLES["screen"].probes(40)
    rows[::3, ::2], rows[1::3, 1::2] = np.inf, -np.inf
    strided = np.asfortranarray(rows)[::2]
    np.testing.assert_allclose(forests["screen"](strided), ORACLES["screen"].predict(rows)[::2], atol=1e-5)
    assert forests["votes"](np.empty((0, 5), np.float32)).shape == (0, 3)


def test_rows_with_too_few_columns_are_refused(forests):
    with pytest.raises(WallscanError, match="24 features"):
        forests["screen"](np.zeros((4, 23), np.float32))


def test_the_check_notices_other_answers(library):
    other = Trees("screen", random_forest(99, trees=24, depth=4, features=24))
    with pytest.raises(WallscanError, match="'screen' disagrees with Treelite"):
        worker.check(library, digest_of(SHAPES), {"screen": other})


def test_a_library_of_another_model_is_refused(library):
    with pytest.raises(WallscanError, match=f"model {digest_of(SHAPES)[:12]}, not {digest_of(TINY)[:12]}"):
        load_library(library, digest_of(TINY))


@pytest.mark.parametrize("share", [0, 0.02, 0.5, 0.99])
def test_a_library_cut_short_is_refused(library, tmp_path, share):
    code = library.read_bytes()
    (cut := tmp_path / "cut.lib").write_bytes(code[: int(share * len(code))])
    with pytest.raises(WallscanError, match=r"cut\.lib"):
        load_library(cut, digest_of(SHAPES))


@pytest.mark.parametrize("target", [target for target in TARGETS if target != host_target()])
def test_other_targets_build_and_are_refused_here(target, tmp_path):
    build_library(TINY, target, path := tmp_path / "foreign")
    assert path.read_bytes().startswith(MAGIC[target.partition("-")[0]])
    assert list(read_label(path).forests) == ["tiny"]
    with pytest.raises(WallscanError, match=f"built for {target}, but this is {host_target()}"):
        load_library(path, digest_of(TINY))


def test_a_damaged_checkpoint_gets_one_line_and_spares_the_old_library(tmp_path):
    (out := tmp_path / "old").write_text("old")
    with pytest.raises(WallscanError, match=r"^forest 'bad' is not a Treelite checkpoint, or is damaged$"):
        build_library({"bad": b"nonsense" * 9}, host_target(), out)
    assert out.read_text() == "old"


def test_first_use_by_several_at_once_builds_once_and_quietly(builds, capfd):
    rows = np.ones((1, 5), np.float32)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: compile_forests(TINY)["tiny"](rows).item(), range(4)))
    assert answers == pytest.approx([Trees("tiny", TINY["tiny"]).predict(rows).item()] * 4)
    assert len(builds) == 1
    assert capfd.readouterr() == ("", "")


def test_a_damaged_cache_is_rebuilt(builds):
    path = cache.cache_path(digest_of(TINY), host_target())
    path.parent.mkdir()
    path.write_bytes(bytes(4096))
    assert list(compile_forests(TINY)) == ["tiny"]
    assert len(builds) == 1


def test_the_cache_is_keyed_on_model_target_and_toolchain(monkeypatch):
    paths = {cache.cache_path(digest, target) for digest in "ab" for target in TARGETS}
    monkeypatch.setattr(cache, "version", lambda package: "0.0")
    assert len(paths | {cache.cache_path("a", TARGETS[0])}) == 2 * len(TARGETS) + 1


def test_loading_needs_no_compiler_library():
    script = "import sys, compiler.native.loading; print({'tl2cgen', 'treelite'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
