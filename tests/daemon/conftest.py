import pytest

from tests.daemon.rig import Bench, running


@pytest.fixture(autouse=True)
def own_keys(tmp_path, monkeypatch):
    """No test reads or writes the keys of whoever runs it."""
    monkeypatch.setattr("protocol.link.default_keys_path", lambda: tmp_path / "no-keys.json")


@pytest.fixture
def survey_path(tmp_path):
    return tmp_path / "survey.sqlite"


@pytest.fixture
def daemon(survey_path):
    with running(survey_path) as daemon:
        yield daemon


@pytest.fixture
def bench(survey_path):
    with Bench(survey_path) as bench:
        yield bench
