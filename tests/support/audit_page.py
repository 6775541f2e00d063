"""Drive the audit page, on the questions of the collection "page"."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.support.serving import path

PATIENCE = 60_000  # ms; it only keeps a broken test from hanging


@pytest.fixture
def page(chromium):
    """It fails its test on a console error, an alert or a request to another site."""
    page, faults = chromium.new_page(viewport={"width": 1440, "height": 900}), []
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    page.refusals = []  # the statuses that the test expects, and Chromium logs

    def on_console(message):
        if not any(f"status of {status}" in message.text for status in page.refusals):
            faults.append(message.text)

    def on_request(request):
        if not re.match(r"(blob:)?http://127\.0\.0\.1:|file:", request.url):
            faults.append(request.url)

    page.on("console", on_console)
    page.on("request", on_request)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda alert: (faults.append(alert), alert.dismiss()))
    yield page
    page.close()
    assert faults == []


def visit(page, api, id, **place):
    page.goto(f"{api.base_url}/#{urlencode({'q': id, 'in': 'page', **place})}")


def open_report(page, api, id, tmp_path):
    report = api.get(path(id, "/export"), params={"format": "html"})
    (tmp_path / f"{id}.html").write_bytes(report.content)
    page.goto((tmp_path / f"{id}.html").as_uri())


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def box(page, claim):
    return page.locator(f'.box[data-claim="{claim}"]')


def confirm(page, verb, reason="Checked against the file."):
    page.get_by_label("for the audit log").fill(reason)
    press(page.get_by_role("dialog"), verb)
