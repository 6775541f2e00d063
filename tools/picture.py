"""Make the README's picture: the audit page on a packaged example, in a store of its own.

Run `python -m tools.picture` from the repository's root. It needs Chromium.
"""

import os
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from reasoning_consensus import Consensus
from tests.support.chromium import FLAGS, find_chromium
from tests.support.serving import serving

PICTURE = Path(__file__).parents[1] / "docs/images/audit-page.png"


def photograph(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1200, "height": 670}, timezone_id="UTC")
        page.set_default_timeout(120_000)
        page.goto(f"{url}/#q=late-notice")
        page.locator(".dispute").first.wait_for()
        page.locator("#caller").evaluate("caller => caller.remove()")  # the local user's name
        page.screenshot(path=PICTURE)
        browser.close()


def main() -> None:
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    os.environ.pop("CONSENSUS_API_KEYS", None)
    with tempfile.TemporaryDirectory() as home:
        os.chdir(home)  # away from any consensus.toml
        with Consensus(home=home) as store:
            try:
                store.demo()
                with serving(work=False, home=home) as api:
                    photograph(str(api.base_url).rstrip("/"))
            finally:
                store.db_stop()
    print(f"Wrote {PICTURE}")


if __name__ == "__main__":
    main()
