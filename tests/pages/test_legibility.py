"""What a reader of the page and the report can make out, at any width and on paper."""

import httpx2
import pytest
from playwright.sync_api import expect

from reasoning_consensus import Consensus
from tests.support.audit_page import box, confirm, open_report, press, visit
from tests.support.builders import question, trace, worked_example
from tests.support.serving import problem, serving

HALF = r"So $x = \frac{1}{2}$."
WORKED = rf"😀 It costs $5 and $10, and $\frac{{1}}$ is broken. {HALF} Done."
PREAMBLE = "Read the following program with care, and say exactly what it prints. " * 4

BROKEN_WORDS = """root => {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), broken = [];
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\b[a-z]+\\b/gi)) {
    const range = new Range();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
}"""
SIDEWAYS = "part => part.scrollWidth - part.clientWidth"
TEXT_SIZES = """texts => texts.filter(text => text.checkVisibility()).map(text =>
  parseFloat(getComputedStyle(text).fontSize) * text.closest("svg").getScreenCTM().a)"""


def maths():
    given = trace(r"\frac{3}{4}", "half; x < half", text=WORKED)
    start = WORKED.index(HALF)
    given["dag"]["nodes"][0] |= {"text": HALF, "span": [start, WORKED.index("= ")]}
    return question(given, id="maths", question=r"What is \(\sqrt{y}\), at $5 and $10?")


def fan(id, facts):
    ids = [f"f{n}" for n in range(facts)]
    return question(trace("X", "; ".join([*ids, f"x < {'+'.join(ids)}"])), id=id)


@pytest.fixture(scope="module")
def api(server):
    options = {"neo4j_uri": server.uri, "neo4j_password": server.password}
    spaces = question(trace("'a b'", "f; x < f"), trace("'a  b'", "f; y < f"), id="spaces")
    level = question(trace("A", "f; g < f; a < g"), trace("B", "f; b < f"), id="level")
    alike = [worked_example(id=f"alike-{n}", question=f"{PREAMBLE}print({n})") for n in (1, 2)]
    with Consensus(**options) as store, serving(work=False, **options) as client:
        store.ingest(
            maths(), spaces, level, *alike, fan("wide", 6), fan("vast", 40), collection="page"
        )
        client.params = {"collection": "page"}
        yield client
        store.delete(collection="page", reviewed=True)


def test_formulas_are_typeset_on_the_page_and_in_the_report(page, api, tmp_path):
    visit(page, api, "maths", claim="half")
    expect(page.locator(".verdict mfrac")).to_have_text("34")
    expect(page.locator(".ask")).to_have_text("What is y, at $5 and $10?")
    expect(page.locator(".panel h2 mfrac")).to_be_visible()
    expect(page.locator(".sources mark mfrac")).to_be_visible()
    expect(page.locator(".outline mfrac")).to_be_visible()
    page.get_by_role("link", name="Drawings").click()
    expect(box(page, "half")).to_contain_text("So x = 1/2.")
    expect(page.locator("option").first).to_have_attribute("label", "Typical proof of 3/4")
    top, bottom = (part.bounding_box() for part in page.locator(".verdict mn").all())
    assert top["y"] + top["height"] <= bottom["y"]
    page.get_by_role("link", name="Read trace 1").click()
    whole = r"😀 It costs $5 and $10, and $\frac{1}$ is broken. So x=12. Done."
    expect(page.locator("blockquote.words")).to_have_text(whole)

    open_report(page, api, "maths", tmp_path)
    for part in (".verdict", ".question", ".outline", ".proof", "blockquote u"):
        expect(page.locator(f"{part} :is(mfrac, msqrt)").first).to_be_visible()
    expect(page.locator("blockquote")).to_contain_text(r"$5 and $10, and $\frac{1}$ is broken.")


def test_formulas_stay_as_written_if_the_server_cannot_set_them(page, api):
    page.refusals = [503]
    page.route("**/formulas?*", lambda route: route.fulfill(status=503))
    visit(page, api, "maths")

    expect(page.locator(".verdict")).to_have_text(r"\frac{3}{4}")
    refused = httpx2.post(
        f"{api.base_url}/v1/formulas", json={"texts": ["x" * 100_000] * 2}, trust_env=False
    )
    assert "422 texts: have over 150,000 characters" in problem(refused)


def test_answers_that_differ_only_in_spaces_look_different(page, api, tmp_path):
    def answers(cells):
        expect(cells).to_have_count(2)
        return set(cells.all_inner_texts())

    visit(page, api, "spaces", tab="weights")
    assert answers(page.locator(".shares td a")) == {"'a b'", "'a␣␣b'"}
    open_report(page, api, "spaces", tmp_path)
    assert answers(page.locator(".shares bdi")) == {"'a b'", "'a␣␣b'"}


def test_the_list_tells_rows_apart_and_finds_every_tie(page, api):
    page.goto(f"{api.base_url}/#collection=page")
    titles = page.locator(".subject a")
    expect(titles.nth(0)).to_contain_text("print(1)")
    expect(titles.nth(1)).to_contain_text("print(2)")
    called_tied = page.locator("tr", has_text="tied").locator(".subject .note").all_inner_texts()
    assert called_tied == ["page / level", "page / spaces"]

    page.get_by_label("Show").select_option("Tied")
    expect(page.locator(".subject .note")).to_have_text(called_tied)
    for order in ("id", "doubt"):
        untied = api.get("/v1/questions", params={"any_tie": False, "order": order}).json()
        assert {"level", "maths"} & {q["id"] for q in untied["items"]} == {"maths"}


def test_on_a_phone_nothing_overlaps_breaks_or_spills(page, api):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{api.base_url}/#collection=page")
    assert page.locator(".results table").evaluate(BROKEN_WORDS) == []
    assert page.locator(".results").evaluate(SIDEWAYS) == 0

    visit(page, api, "alike-1", beside="proof:NO", claim="r")
    expect(page.locator(".canvas svg")).to_have_count(2)
    first, second = (pane.bounding_box() for pane in page.locator(".pane").all())
    assert first["y"] + first["height"] <= second["y"]
    press(page, "Reject…")
    expect(page.locator(".preview table")).to_be_visible()
    assert page.locator(".preview").evaluate(SIDEWAYS) == 0
    confirm(page, "Reject the claim", reason="Contradicted by the correspondence.")
    page.get_by_role("link", name="Audit log (1)").click()
    assert page.locator(".tab table").evaluate(BROKEN_WORDS) == []
    assert [page.locator(part).evaluate(SIDEWAYS) for part in (".tab", "html")] == [0, 0]


def test_a_large_drawing_opens_legibly_and_prints_legibly_or_not_at_all(page, api, tmp_path):
    texts = page.locator(".box .text")
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, api, "vast", view="graph")
    expect(page.locator(".canvas.clipped")).to_be_visible()
    assert min(texts.evaluate_all(TEXT_SIZES)) >= 12

    page.set_viewport_size({"width": 672, "height": 800})
    page.emulate_media(media="print")
    open_report(page, api, "wide", tmp_path)
    assert min(texts.evaluate_all(TEXT_SIZES)) * 72 / 96 >= 7
    open_report(page, api, "vast", tmp_path)
    assert texts.evaluate_all(TEXT_SIZES) == []
    expect(page.get_by_text("drawing is not printed")).to_be_visible()
