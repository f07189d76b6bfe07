import os
import shutil

import pytest
from playwright.sync_api import Error, sync_playwright


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium: the system's, else Playwright's own. CI must have one."""
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=["--enable-unsafe-swiftshader"],  # WebGL with no graphics card
            )
        except Error as error:
            stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            stop(f"No browser: run `playwright install chromium`. {error.message.splitlines()[0]}")
        yield chromium
        chromium.close()
