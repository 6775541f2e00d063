"""What the audit page says of a question before anything is opened, and its disputes."""

import re

import pytest
from playwright.sync_api import expect

from reasoning_consensus import Consensus
from tests.support.audit_page import box, confirm, press, visit
from tests.support.builders import pens, question, trace, worked_example
from tests.support.serving import path, serving

SENTENCE = "follows from the one before it, for a reason that takes some words to give. " * 2


def worded(id):
    return f"Claim {id.removeprefix('s')} {SENTENCE}"


def derivation():
    """Thirty long steps, of which a rival words the first in its own way."""
    winner = trace("X", "; ".join(["s0", *(f"s{n + 1} < s{n}" for n in range(29)), "x < s29"]))
    for node in winner["dag"]["nodes"]:
        node["text"] = worded(node["id"])
    rival = trace("Y", "s0; d < s0; y < d", model="rival")
    rival["dag"]["nodes"][0]["text"] = "As the rival puts it."
    lesser = trace("Z", "e; z < e")
    return question(*[winner] * 3, rival, rival, lesser, id="long", context=SENTENCE * 20)


def rent():
    unpaid = trace("X", "f; x < f")
    unpaid["dag"]["nodes"][0]["text"] = "The tenant paid the rent."
    return question(unpaid, id="rent", context="It is May. The tenant did not pay the rent.")


@pytest.fixture(scope="module")
def api(server):
    options = {"neo4j_uri": server.uri, "neo4j_password": server.password}
    with Consensus(**options) as store, serving(work=False, **options) as client:
        store.ingest(pens(), derivation(), rent(), worked_example(id="moot"), collection="page")
        dispute = {"action": "dispute", "claims": ["s29", "d"], "reason": "Not both."}
        store.audit.override("long", dispute, collection="page")
        client.params = {"collection": "page"}
        yield client
        store.delete(collection="page", reviewed=True)


def foot(part):
    frame = part.bounding_box()
    return frame["y"] + frame["height"]


def test_the_answer_its_proof_and_the_main_dispute_fit_one_screen(page, api):
    told = api.get(path("long", "/narrative")).json()["brief"]
    page.set_viewport_size({"width": 1280, "height": 800})
    visit(page, api, "long")

    expect(page.locator(".outline > li")).to_have_count(10)
    expect(page.locator(".answer")).to_contain_text(told["support"])
    expect(page.locator(".outline .warning").last).to_contain_text("Contradicted in 2 traces")
    expect(page.locator(".checks li")).to_have_text([check["sentence"] for check in told["checks"]])
    assert foot(page.locator(".outline")) <= 800
    assert foot(page.locator(".dispute").first) <= 800
    assert not re.search(r"×10|\d\.\d|Claim x", page.locator("main").inner_text())

    page.set_viewport_size({"width": 390, "height": 800})
    feet = [foot(page.locator(part)) for part in (".asked", ".answer", ".why", ".panel", ".sequel")]
    assert feet == sorted(feet)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_folded_steps_and_rivals_open_on_request_in_their_own_words(page, api):
    lines = api.get(path("long", "/narrative")).json()["brief"]["proofs"]["X"]["lines"]
    folded = next(line["folded"] for line in lines if line["folded"])
    visit(page, api, "long")

    page.locator(".unfold").first.click()
    expect(page.locator(".outline .claims li")).to_have_text([*map(worded, folded)])
    expect(page.locator(".rival")).to_have_count(1)
    page.get_by_text("1 answer with less support").click()
    expect(page.locator(".rival")).to_have_count(2)
    page.get_by_text("Its proof, and 1 other trace").click()
    page.get_by_role("link", name="As the rival puts it.").click()
    expect(page.locator(".panel")).to_contain_text("In the proof of Y:As the rival puts it.")


def test_a_departure_leads_to_its_step_in_its_trace(page, api):
    page.set_viewport_size({"width": 390, "height": 500})
    visit(page, api, "pens")
    expect(page.locator(".parting")).to_contain_text("The winning side: The boxes hold 12 * 7 = 84")

    page.locator(".parting").get_by_role("link", name="12 * 7 = 74").click()

    expect(page.locator(".panel mark")).to_contain_text("12 * 7 = 74")
    expect(page.locator(".panel mark")).to_be_in_viewport()


def test_a_fact_against_its_source_is_shown_beside_that_source(page, api):
    visit(page, api, "rent")
    expect(page.locator(".outline .warning")).to_contain_text("did not pay the rent")

    page.locator(".checks a").click()

    expect(page.locator(".panel")).to_contain_text("Contradicted by the context:")
    expect(page.locator("mark")).to_have_text(["The tenant did not pay the rent."] * 2)


def test_a_result_with_no_typical_proof_shows_the_strongest(page, api):
    def as_stored_earlier(route):
        result = route.fetch().json()
        route.fulfill(json=result | {"answers": [a | {"proof": None} for a in result["answers"]]})

    page.route("**/consensus?*", as_stored_earlier)
    visit(page, api, "pens")

    expect(page.locator(".why")).to_contain_text("The strongest proof.")
    page.get_by_role("link", name="Draw it").click()
    expect(page.locator("option:checked").first).to_have_text("Strongest proof of 100")


def test_an_auditor_adds_a_dispute_dismisses_it_and_settles_it(page, api):
    dialog, panel, news = page.get_by_role("dialog"), page.locator(".panel"), page.locator(".news")
    visit(page, api, "moot", claim="f", tab="drawings")
    press(panel, "Dispute…")
    expect(dialog.get_by_role("button", name="Add the dispute")).to_be_disabled()
    dialog.get_by_role("radio", name="Claim d.").check()
    expect(dialog).to_contain_text("would stay YES")
    confirm(page, "Add the dispute")
    expect(panel.locator(".dispute")).to_contain_text("Claim f. 3 traces, YESagainstClaim d.")
    expect(box(page, "f")).to_contain_text("disputed")

    press(panel, "Dismiss…")
    confirm(page, "Dismiss the dispute")
    expect(news).to_contain_text("Dismissed a dispute")
    expect(panel.locator(".dispute")).to_have_count(0)
    press(news, "Undo…")
    confirm(page, "Undo entry 2")

    press(panel, "Settle…")
    dialog.get_by_role("radio", name="Claim f.").check()
    expect(dialog).to_contain_text("would change from YES to NO")
    dialog.get_by_role("radio", name="Claim d.").check()
    expect(dialog).to_contain_text("would stay YES")
    confirm(page, "Settle the dispute")
    expect(panel.locator(".dispute s")).to_have_text("Claim d.")
    press(panel, "Close")
    expect(panel).to_contain_text("Auditors have settled every dispute.")

    page.get_by_role("link", name="Audit log (4)").click()
    expect(page.locator(".tab .subject")).to_contain_text(
        [
            "Rejected a claim“Claim d.”",
            "Undid entry 2",
            "Dismissed a dispute“Claim f.”Against: “Claim d.”",
            "Added a dispute“Claim f.”Against: “Claim d.”",
        ]
    )
