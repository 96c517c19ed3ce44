import pytest

from edge.survey import Survey
from tests.handover import surveys
from tests.handover.browser import CHROMIUM, chromium
from wallscan.cli import main


@pytest.fixture
def survey(tmp_path):
    """One room, and open for writing, as a daemon would have it."""
    with Survey(tmp_path / "job.sqlite", writing=True) as survey:
        surveys.record_room(survey)
        yield survey


@pytest.fixture
def export(survey, tmp_path):
    def run(suffix, *options):
        path = tmp_path / f"out{suffix}"
        assert main(["export", str(survey.path), "--out", str(path), *map(str, options)]) == 0
        return path

    return run


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1366, "height": 768}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors
