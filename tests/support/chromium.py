"""A real Chromium, for the tests of pages."""

import os
import shutil

import pytest

# Without these it calls its maker's servers at every start.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium():
    names = (
        [os.environ["CHROMIUM"]] if "CHROMIUM" in os.environ else ["chromium", "chromium-browser"]
    )
    return next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="module")
def chromium():
    """Playwright's Browser. Take a `new_context()` or a `new_page()` from it, and close that.

    Playwright keeps an event loop running in this thread, under which `asyncio.run` fails,
    so it must be gone before the next module's tests.
    """
    from playwright.sync_api import sync_playwright

    path = find_chromium()
    if not path:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Needs Chromium: put `chromium` on the PATH, or its path in CHROMIUM.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()
