"""The audit page in real Chromium, on a real server. A test that writes has its own question."""

import json
import re

import pytest
from playwright.sync_api import expect

from reasoning_consensus import Consensus
from tests.support.audit_page import box, confirm, press, visit
from tests.support.builders import question, trace, worked_example
from tests.support.serving import path, problem, serving

MARKUP = "<img src=x onerror=alert(1)></svg><b>\\N &amp;"
LATE = "The notice arrived on 4 May."


def lease():
    late = trace("NO", "late; no < late", model="big", text=f"😀😀 Well. {LATE} So no.")
    late["dag"]["nodes"][0] |= {"text": LATE, "span": [9, 9 + len(LATE)]}
    posted = trace("YES", "posted; yes < posted", model="small")
    return question(late, late, posted, id="lease", context=f"📨 It was posted. {LATE}")


def hostile():
    given = trace("X", "f; x < f", model=MARKUP, text=MARKUP) | {"id": MARKUP}
    given["dag"]["nodes"][0] |= {"text": MARKUP, "cluster": MARKUP, "span": [0, len(MARKUP)]}
    return question(given, id=MARKUP, question=MARKUP, context=MARKUP)


def large():
    """300 claims, some in words of many widths."""
    words = ["WWW MMM " * 9, "通知は五月四日に届いた。" * 4, "x" * 200, "It is illicit. " * 40]
    traces = []
    for n in range(23):
        chain = "; ".join(f"c{n}_{m + 1} < c{n}_{m}" for m in range(12))
        traces.append(trace("X", f"c{n}_0; {chain}; x < c{n}_12"))
    for node, more in zip(traces[0]["dag"]["nodes"], words, strict=False):
        node["text"] += " " + more
    return question(*traces, id="large")


@pytest.fixture(scope="module")
def options(server):
    options = {"neo4j_uri": server.uri, "neo4j_password": server.password}
    ids = "read", "edit", "race", "keyed", "late", "filed", "slow", "halved"
    examples = [worked_example(id=id) for id in ids]
    mute = question({"model": "m", "text": "Hm."}, id="mute")
    with Consensus(**options) as store:
        store.ingest(lease(), hostile(), large(), mute, *examples, collection="page")
        yield options
        store.delete(collection="page", reviewed=True)


@pytest.fixture(scope="module")
def api(options):
    with serving(work=False, **options) as client:
        client.params = {"collection": "page"}
        yield client


def test_an_auditor_follows_a_claim_to_its_words_rejects_it_and_undoes_that(page, api):
    first = api.get(path("lease", "/consensus")).json()
    panel, verdict = page.locator(".panel"), page.locator(".verdict")
    page.goto(f"{api.base_url}/#collection=page")
    page.get_by_role("searchbox").fill("arrived MAY")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name="Is it so?").click()
    expect(verdict).to_have_text("NO")

    page.locator(".outline").get_by_role("link", name=LATE).click()
    expect(panel).to_contain_text("changes the answer to YES")
    expect(panel).to_contain_text("Quoted from the context")
    expect(page.locator(".asked mark")).to_have_text(LATE)
    expect(panel.locator(".sum")).to_have_text(
        "0.6672 of 3 traces hold it×1it is stated outright=0.667its weight"
    )
    panel.get_by_role("link", name="Read trace 2").click()
    expect(panel.locator("blockquote")).to_have_text(f"😀😀 Well. {LATE} So no.")
    assert panel.locator("mark").text_content() == LATE
    page.go_back()

    press(panel, "Reject…")
    expect(page.get_by_role("dialog")).to_contain_text("would change from NO to YES")
    confirm(page, "Reject the claim", reason="  ")
    expect(page.locator("textarea:invalid")).to_be_visible()
    assert api.get(path("lease", "/log")).json()["entries"] == []
    confirm(page, "Reject the claim")
    expect(verdict).to_have_text("YES")
    expect(page.locator(".news")).to_contain_text("changed from NO to YES. This is revision 2.")

    page.get_by_role("link", name="Without overrides, the answer is NO.").click()
    expect(page.locator(".outline")).to_contain_text(LATE)
    expect(verdict).to_have_text("NO")
    page.go_back()
    press(panel, "Undo…")
    confirm(page, "Undo entry 1")
    expect(page.locator(".news")).to_contain_text("changed from YES to NO. This is revision 3.")
    expect(verdict).to_have_text("NO")
    last = api.get(path("lease", "/consensus")).json()
    changed = {name for name in first if first[name] != last[name]}
    assert changed == {"revision", "latest_revision", "revised_at", "cause"}

    page.get_by_role("link", name="Revisions (3)").click()
    page.get_by_role("link", name="Revision 2").click()
    expect(verdict).to_have_text("YES")
    page.get_by_role("link", name="Draw it").click()
    box(page, "posted").click()
    expect(panel).to_contain_text("Not found in the question")
    expect(page.get_by_role("button", name="Reject…")).to_have_count(0)


def test_the_drawings_can_be_switched_compared_and_walked_by_keyboard(page, api):
    visit(page, api, "read", tab="drawings")
    expect(page.locator(".box")).to_have_count(5)
    page.get_by_role("button", name="Compare").focus()
    for key, claim in [("Tab", "answer%3AYES"), ("ArrowUp", "yes"), ("ArrowLeft", "r")]:
        page.keyboard.press(key)
        expect(box(page, claim)).to_be_focused()
    expect(box(page, "r")).to_have_accessible_name(re.compile(r"Claim r\. \(weight 0\.375"))
    expect(box(page, "r").locator(".halo")).to_have_css("stroke-width", "3px")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Claim r.")).to_be_focused()
    expect(page.locator(".panel")).to_contain_text("Its place in the trace is not known")
    page.keyboard.press("Escape")
    expect(box(page, "r")).to_be_focused()

    press(page, "Compare")
    expect(page.get_by_label("Beside it")).to_be_focused()
    box(page, "no").click()
    expect(page.locator(".sum")).to_contain_text("−0.06250.25 (1 of 4 traces object) × 0.25")
    left = page.get_by_role("region", name="Drawing", exact=True)
    for view, boxes in [("Top proof 2 of YES", 4), ("Trace 4: other, NO", 3)]:
        left.get_by_role("combobox").select_option(label=view)
        expect(left.locator(".box")).to_have_count(boxes)
    page.reload()
    expect(box(page, "no").and_(page.locator(".chosen"))).to_have_count(2)


def test_splits_joins_rejected_traces_and_reviews_reach_the_log(page, api):
    news = page.locator(".news")
    visit(page, api, "edit", claim="f", tab="log")
    press(page, "Mark as reviewed…")
    confirm(page, "Mark as reviewed", reason="")
    expect(page.locator(".standing")).to_contain_text("reviewed by")

    press(page, "Split…")
    page.get_by_role("checkbox", name="Trace 3: small").check()
    expect(page.get_by_role("dialog")).to_contain_text("would go out of date")
    confirm(page, "Split the claim")
    expect(page.locator(".panel")).to_contain_text("2 traces: big ×2")
    press(page, "Join…")
    page.get_by_role("checkbox", name="Claim d.").check()
    confirm(page, "Join the claims")
    expect(page.locator(".panel")).to_contain_text("an auditor joined its claim to this one")
    page.get_by_role("link", name="Read trace 4").click()
    press(page, "Reject this trace…")
    confirm(page, "Reject the trace")

    expect(news).to_contain_text("Rejected a trace")
    entries = api.get(path("edit", "/log")).json()["entries"]
    assert [e["action"] for e in entries] == ["review", "split", "join", "reject_trace"]
    expect(page.locator(".tab tbody tr").last).to_contain_text("out of date")
    expect(page.locator(".tab")).to_contain_text(f"verifies. It ends in {entries[-1]['hash']}")


def test_markup_stays_text_on_the_page_and_in_the_report(page, api, tmp_path):
    def is_inert():
        return not page.locator("main img, article img, b:text-is('\\\\N &')").count()

    visit(page, api, MARKUP)
    expect(page.locator("h1")).to_have_text(MARKUP)
    expect(page.locator(".outline .said a")).to_have_text(MARKUP)
    page.get_by_role("link", name="Drawings").click()
    expect(page.locator(".box.Fact .text")).to_have_text(MARKUP)
    page.locator(".box.Fact").click()
    expect(page.locator(".sources mark")).to_have_text(MARKUP)
    press(page, "Reject…")
    confirm(page, "Reject the claim", reason=MARKUP)
    expect(page.locator(".verdict")).to_contain_text("No answer")
    for tab in ("Weights", "Claims", "Traces", "Audit log"):
        page.locator(".tabs").get_by_role("link", name=tab).click()
        expect(page.locator("[aria-current=page]")).to_contain_text(tab)
        expect(page.locator(".tab")).to_contain_text(MARKUP)
        assert is_inert()

    with page.expect_download() as download:
        press(page, "Download report")
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    for part in ("h1", ".box.Fact .text", "blockquote u", "h3 bdi", "td .words bdi"):
        expect(page.locator(part)).to_have_text(MARKUP)
    assert is_inert()


def test_300_claims_can_be_found_zoomed_and_fit_their_boxes(page, api):
    visit(page, api, "large", view="graph")
    expect(page.locator(".box")).to_have_count(301)
    overflowing = """parts => parts.filter(part =>
        part.scrollHeight > part.clientHeight || part.scrollWidth > part.clientWidth).length"""
    assert page.locator(".inside").evaluate_all(overflowing) == 0
    press(page, "Fit")
    assert page.locator(".canvas").first.evaluate(f"part => ({overflowing})([part])") == 0

    page.get_by_role("link", name="Claims (301)").click()
    page.get_by_label("Find a claim").fill("c17_5.")
    page.locator(".tab tbody a:visible").click()
    press(page, "Draw neighbours")
    expect(page.locator(".box")).to_have_count(3)


def test_a_conflict_a_busy_server_and_a_question_without_an_answer_are_explained(page, api):
    page.refusals = [404, 409, 429, 503]
    visit(page, api, "race", claim="r")
    press(page, "Reject…")
    expect(page.get_by_role("dialog")).to_contain_text("Share after")
    theirs = {"action": "reject_claim", "claim": "r", "reason": "First."}
    api.post(path("race", "/overrides"), json=theirs)
    confirm(page, "Reject the claim")
    expect(page.get_by_role("alert")).to_contain_text("That claim is already rejected.")
    press(page, "Load the latest result")
    expect(page.locator(".panel")).to_contain_text("First.")

    def refuse(status):
        body = json.dumps({"detail": "Neo4j is not answering."})
        reply = {"status": status, "body": body, "headers": {"Retry-After": "0.01"}}
        page.route("**/log?*", lambda route: route.fulfill(**reply), times=1)

    refuse(503)
    visit(page, api, "mute")
    expect(page.get_by_role("alert")).to_contain_text("Neo4j is not answering")
    refuse(429)
    press(page, "Try again")
    expect(page.locator(".verdict")).to_have_text("No answer")
    expect(page.locator(".notice")).to_have_text("No trace could be scored.")
    visit(page, api, "absent")
    expect(page.get_by_role("alert")).to_have_text(
        "There is no question 'absent' in the collection 'page'.Try again"
    )


def test_a_changed_outcome_is_shown_with_the_reason_kept_and_nothing_recorded(page, api):
    def theirs(**request):
        assert api.post(path("late", "/overrides"), json={"reason": "First.", **request}).is_success

    def logged():
        return [e["reason"] for e in api.get(path("late", "/log")).json()["entries"]]

    page.refusals = [409]
    dialog, reason = page.get_by_role("dialog"), page.get_by_label("for the audit log")
    visit(page, api, "late", claim="r")
    press(page, "Reject…")
    expect(dialog).to_contain_text("would stay YES")
    theirs(action="reject_claim", claim="s")
    reason.fill("Mine.")
    dialog.get_by_role("button", name="Reject the claim").dblclick(delay=300)
    expect(page.get_by_role("alert")).to_contain_text("Nothing was recorded")
    expect(dialog).to_contain_text("would change from YES to NO")
    expect(reason).to_have_value("Mine.")
    assert logged() == ["First."]
    press(dialog, "Reject the claim")
    expect(page.locator(".news")).to_contain_text("changed from YES to NO")
    assert logged() == ["First.", "Mine."]

    visit(page, api, "late", claim="g")
    press(page, "Join…")
    expect(dialog.locator("label", has_text="rejected").locator("s")).to_have_count(2)
    page.get_by_role("checkbox", name="Claim d.").check()
    expect(dialog).to_contain_text("Share after")
    theirs(action="reject_claim", claim="d")
    confirm(page, "Join the claims")
    expect(dialog).to_contain_text("An earlier rejection carries over to this join")
    press(dialog, "Cancel")

    press(page, "Mark as reviewed…")
    confirm(page, "Mark as reviewed", reason="A long note.")
    press(page, "Load the latest result")
    expect(page.locator(".standing")).to_contain_text("Revision 4")
    press(page, "Mark as reviewed…")
    expect(reason).to_have_value("A long note.")
    assert len(logged()) == 3


def test_a_save_shows_that_it_is_busy_and_how_it_ended_after_its_dialog_is_closed(page, api):
    def save_and_leave():
        with page.expect_request("**/overrides?*"):
            press(dialog, "Reject the claim")
        expect(dialog.get_by_role("button", name="Saving…")).to_be_disabled()
        press(dialog, "Close")
        expect(tray).to_contain_text("saving…")

    page.refusals, held = [503], []
    dialog, tray = page.get_by_role("dialog"), page.locator("#tray")
    page.route("**/overrides?*", lambda route: held.append(route))
    visit(page, api, "slow", claim="r")
    press(page, "Reject…")
    page.get_by_label("for the audit log").fill("Mine.")
    save_and_leave()
    page.get_by_role("link", name="Questions").click()
    held.pop().fulfill(status=503, json={"detail": "It stopped. `consensus db start` mends it."})
    expect(tray.locator(".notice > span")).to_have_text(
        "Reject the claim, in slow, may not have been recorded. It stopped."
    )

    press(tray, "Open it again")
    expect(page.get_by_label("for the audit log")).to_have_value("Mine.")
    save_and_leave()
    held.pop().continue_()
    expect(tray.locator(".notice > span")).to_have_text("Reject the claim, in slow, was recorded.")


def test_undoing_a_split_opens_the_claim_that_the_steps_return_to(page, api):
    first = api.get(path("halved", "/traces")).json()["items"][0]["id"]
    steps = [{"trace": first, "step": "f"}]
    split = {"action": "split", "claim": "f", "steps": steps, "reason": "Not the same."}
    after = api.post(path("halved", "/overrides"), json=split).json()["after"]
    [half] = set(after["overrides"][0]["claims"]) - {"f"}

    visit(page, api, "halved", claim=half, view=f"around:{half}")
    press(page.locator(".panel"), "Undo…")
    confirm(page, "Undo entry 1")

    expect(page.locator(".panel")).to_contain_text("3 traces: big ×2, small")
    expect(box(page, "f")).to_have_class(re.compile("chosen"))


def test_errors_name_no_ids_and_no_commands(page, api):
    page.refusals = [404]
    for place, message in [
        ({"id": "read", "view": "around:c0123456789"}, "Revision 1 has no such claim."),
        ({"id": "read", "view": "trace:t0123456789"}, "There is no such trace."),
        ({"id": "q-0123456789abcdef"}, "There is no such question in the collection 'page'."),
    ]:
        visit(page, api, **place)
        expect(page.get_by_role("alert").locator("span")).to_have_text(message)
    reworded = "async said => (await import('/page/problems.js')).forReaders(said)"
    for said, shown in {
        "It is in 'a', 'b'. Name one with --collection (collection=NAME).": (
            "It is in 'a', 'b'. Open it from the list of questions."
        ),
        "It is too long; start vLLM with a higher --max-model-len": "It is too long.",
        "Memory ran out (set CONSENSUS_HEAP=8g).": "Memory ran out.",
    }.items():
        assert page.evaluate(reworded, said) == shown


def test_the_report_and_the_drawings_are_of_the_revision_on_screen(page, api):
    visit(page, api, "filed", tab="drawings")
    expect(page.locator(".box")).to_have_count(5)
    theirs = {"action": "reject_claim", "claim": "f", "reason": "Came later."}
    assert api.post(path("filed", "/overrides"), json=theirs).json()["after"]["answer"] == "NO"

    page.get_by_label("Show").select_option(label="Trace 3: small, YES")
    expect(page.locator(".box")).to_have_count(3)
    expect(box(page, "f")).to_contain_text("weight 0.75")
    with page.expect_download() as download:
        press(page, "Download report")

    assert download.value.suggested_filename == "filed-revision-1-report.html"
    report = download.value.path().read_text(encoding="utf-8")
    assert "<b>Revision 1</b>" in report
    assert "Came later." not in report


def test_the_most_doubtful_come_first_and_a_failed_result_says_so(page, api):
    def altered(**changes):
        return lambda route: route.fulfill(json=route.fetch().json() | changes)

    page.goto(f"{api.base_url}/#collection=page")
    page.get_by_label("Order").select_option("Most doubtful first")
    listed = api.get("/v1/questions", params={"collection": "page", "order": "doubt"}).json()
    expect(page.locator(".subject .note")).to_have_text(
        [f"page / {summary['id']}" for summary in listed["items"]]
    )

    page.route("**/questions/read?*", altered(status="failed", stage="merge", error="no judge"))
    visit(page, api, "read")
    expect(page.locator(".notice")).to_contain_text("failed at merge: no judge. The result below")


def test_it_asks_for_a_key_and_for_another_if_that_may_only_read(page, options, monkeypatch):
    page.refusals = [401]
    monkeypatch.setenv("CONSENSUS_API_KEYS", f"clerk:read:{'r' * 16} counsel:write:{'w' * 16}")

    def enter(key):
        page.get_by_label("Key", exact=True).fill(key)
        page.keyboard.press("Enter")

    with serving(work=False, **options) as api:
        visit(page, api, "keyed", claim="r")
        enter("wrong")
        expect(page.get_by_role("alert")).to_have_text("The server does not know that key.")
        enter("r" * 16)
        expect(page.get_by_role("banner")).to_contain_text("Key of clerk, may only read")
        press(page, "Reject…")
        expect(page.get_by_role("dialog")).to_contain_text("Share after")
        expect(page.get_by_role("alert")).to_contain_text("The key of clerk may only read")
        expect(page.get_by_label("for the audit log")).to_be_disabled()
        expect(page.get_by_role("button", name="Reject the claim")).to_be_disabled()
        press(page, "Use another key")
        enter("w" * 16)
        expect(page.get_by_role("dialog")).to_contain_text("logged under the name counsel")
        expect(page.locator(".bar")).to_contain_text("Key of counsel, may write")
        confirm(page, "Reject the claim")
        expect(page.locator(".news")).to_contain_text("by counsel")
        page.goto("about:blank")


def test_the_drawing_route_refuses_what_it_cannot_draw(api):
    def drawing(id="read", **wanted):
        return api.get(path(id, "/drawing"), params=wanted)

    assert drawing().headers["content-type"] == "image/svg+xml"
    assert drawing("mute", view="graph").status_code == 200
    assert "The typical proof of YES" in drawing().text
    assert "The strongest proof of YES" in drawing(kind="strongest").text
    assert "Top proof 2 of YES" in drawing(kind="strongest", rank=2).text
    assert problem(drawing(kind="best")).startswith("422")
    assert "404 No scored trace" in problem(drawing("mute"))
    assert "404 There is no trace 'x'" in problem(drawing(view="trace", of="x"))
    assert "422 The view around needs" in problem(drawing(view="around"))
    assert "404 'read' has no revision 9" in problem(drawing(revision=9, unaltered=True))
    assert "422 Traces have no" in problem(drawing(view="trace", of="x", unaltered=True))
    assert problem(api.get("/page/..%2Fapp.py")).startswith("404")
