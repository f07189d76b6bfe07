import os
import shutil
from contextlib import ExitStack

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import facelab as fl

collect_ignore = ["everyday.ipynb"]  # it is run by the tests of the report
settings.register_profile("quick", max_examples=30, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def orl():
    return fl.load_faces()


@pytest.fixture(scope="session")
def small(orl):
    return orl.resized((56, 46))


@pytest.fixture(scope="session")
def first_five(orl):
    return next(fl.FirstSplit(5).split(orl.X, orl.labels))


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium: the system's, else Playwright's own. CI must have one."""
    with ExitStack() as stack:
        try:
            playwright = stack.enter_context(sync_playwright())
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                # The first gives WebGL with no graphics card.
                args=["--enable-unsafe-swiftshader", "--disable-background-networking"],
            )
        except Exception as error:  # a driver that cannot start raises nothing narrower
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"No browser: run `playwright install chromium`. {str(error).splitlines()[0]}")
        yield chromium
        chromium.close()
