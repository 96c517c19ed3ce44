"""The review page, served and opened in the Chromium that is on PATH."""

import shutil
import threading
from contextlib import contextmanager

from edge.review.server import ReviewServer
from edge.survey import Survey

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def serving(path):
    with Survey(path) as survey, ReviewServer(survey) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
            server.lock.acquire()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()
