"""An act is recorded only if it does what its auditor was shown."""

import re

import pytest

from reasoning_consensus import OutcomeChangedError
from tests.support.builders import question, trace, worked_example
from tests.support.serving import path, serving


def request(action, **fields):
    return {"action": action, "reason": "Mine.", **fields}


def reject(claim, **fields):
    return request("reject_claim", claim=claim, **fields)


def reasons(store):
    return [entry.reason for entry in store.audit.log("q").entries]


def theirs(store, asked):
    store.audit.override("q", asked | {"reason": "Theirs."}, by="second")


@pytest.fixture(autouse=True)
def small(store):
    """The id of the trace that reaches YES by way of `s`."""
    store.ingest(worked_example())
    return store.audit.traces("q")[2].id


MEANWHILE = {
    "override": lambda store: theirs(store, reject("f")),
    "late traces": lambda store: store.ingest(
        question(*(trace("NO", "no", model=model) for model in "abcd"))
    ),
    "rescoring": lambda store: store.ingest(worked_example(), priors={"other": 50}),
}


@pytest.mark.parametrize("meanwhile", MEANWHILE)
def test_no_act_is_recorded_once_its_answer_is_another(store, small, meanwhile):
    theirs(store, reject("d"))
    requests = [
        reject("r"),
        request("reject_trace", trace=small),
        request("split", claim="f", steps=[{"trace": small, "step": "f"}]),
        request("join", claims=["r", "s"]),
        request("undo", entry=1),
        request("review"),
    ]
    previews = [store.audit.override("q", asked, preview=True) for asked in requests]
    MEANWHILE[meanwhile](store)

    for preview in previews:
        with pytest.raises(OutcomeChangedError, match="Nothing was recorded") as refusal:
            store.audit.confirm(preview)
        assert (preview.after.answer, refusal.value.preview.after.answer) == ("YES", "NO")
    for asked in requests[:-1]:
        with pytest.raises(OutcomeChangedError, match="would stay NO"):
            store.audit.override("q", asked | {"revision": 2})
    assert "Mine." not in reasons(store)


def test_each_act_does_what_its_preview_shows(store, small):
    for asked in (
        request("review"),
        request("split", claim="f", steps=[{"trace": small, "step": "f"}]),
        request("join", claims=["r", "s"]),
        reject("r"),
        request("reject_trace", trace=small),
        request("undo", entry=3),
        request("undo", entry=1),
    ):
        preview = store.audit.override("q", asked, by="first", preview=True)
        made = store.audit.confirm(preview)

        assert (made.preview, made.entry.by) == (False, "first")
        assert made.after.as_result() == preview.after.as_result()
        assert made.outcome_hash == preview.outcome_hash


def test_a_join_is_refused_on_a_claim_that_was_just_rejected(store):
    join = request("join", claims=["g", "d"])
    preview = store.audit.override("q", join, preview=True)
    theirs(store, reject("d"))

    with pytest.raises(OutcomeChangedError, match="'d' is already rejected"):
        store.audit.override("q", join | {"revision": 1})
    with pytest.raises(OutcomeChangedError) as refusal:
        store.audit.confirm(preview)
    made = store.audit.confirm(refusal.value.preview)

    assert [claim.id for claim in made.after.claims if claim.rejected] == ["g"]
    assert reasons(store) == ["Theirs.", "Mine."]


def test_a_revision_minds_the_answer_and_a_preview_every_figure(store):
    preview = store.audit.override("q", reject("s"), preview=True)
    theirs(store, reject("d"))

    with pytest.raises(OutcomeChangedError):
        store.audit.confirm(preview)
    assert store.audit.override("q", reject("s", revision=1)).after.revision == 3


def test_a_change_that_a_preview_does_not_show_is_no_obstacle(store):
    preview = store.audit.override("q", reject("s"), preview=True)
    theirs(store, reject("d"))
    theirs(store, request("undo", entry=1))

    assert store.audit.confirm(preview).after.revision == 4


def test_over_http_the_refusal_carries_the_new_preview(store):
    with serving(work=False) as api:
        shown = api.post(path("q", "/overrides/preview"), json=reject("r")).json()
        theirs(store, reject("s"))

        for guard in ({"expect": shown["outcome_hash"]}, {"revision": 1}):
            refused = api.post(path("q", "/overrides"), json=reject("r", **guard))
            assert (refused.status_code, reasons(store)) == (409, ["Theirs."])
        new = refused.json()["preview"]
        again = reject("r", revision=1, expect=new["outcome_hash"])
        made = api.post(path("q", "/overrides"), json=again).json()

    assert [outcome["after"]["answer"] for outcome in (shown, new, made)] == ["YES", "NO", "NO"]


def test_a_command_records_the_preview_that_it_expects(store, cli):
    command = "audit reject q r --reason Mine."
    expect = re.compile(r"--expect \w+")
    shown = cli(f"{command} --preview").prose
    theirs(store, reject("s"))

    refused = cli(f"{command} {expect.search(shown)[0]}")

    assert (refused.status, reasons(store)) == (2, ["Theirs."])
    assert "Answer YES NO" in refused.prose
    assert cli(f"{command} {expect.search(refused.prose)[0]}").status == 0
    assert reasons(store) == ["Theirs.", "Mine."]
    seen = expect.search(cli("audit review q --preview").prose)[0]
    assert cli(f"audit review q {seen}").status == 0
