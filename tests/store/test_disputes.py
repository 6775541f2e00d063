"""Disputes, departures and facts' sources, from raw text to the graph."""

import json

import pytest

from reasoning_consensus import Consensus, InputError, ServiceError
from reasoning_consensus.ingest import roster
from tests.support.builders import question, trace
from tests.support.players import numbered, panel

KEPT, WAIVED = "The seller did not waive the deadline.", "The seller waived the deadline."
RELATION = "MATCH (a:Claim)-[r:CONTRADICTS]->(b:Claim) RETURN a.text, b.text, r.rank, r.settled"


def saying(*texts, **fields):
    traces = [{"model": f"m{n}", "text": text} for n, text in enumerate(texts, start=1)]
    return question(*traces, **fields)


def cancellation():
    late = f"The goods came on 1 March. {KEPT} Therefore the cancellation was late. Answer: No"
    early = f"The goods came on 1 March. {WAIVED} Therefore the buyer is free. Answer: Yes"
    return saying(late, late, early, choices=["Yes", "No"])


def disputed(result):
    text = {claim.id: claim.text for claim in result.claims}
    return [tuple(text[id] for id in dispute.claims) for dispute in result.disputes]


def id_of(result, text):
    return next(claim.id for claim in result.claims if claim.text == text)


def test_a_denial_is_the_first_dispute_and_where_the_loser_departs(store, cypher, cli):
    store.ingest(cancellation())

    result = store.show("q")
    assert disputed(result)[0] == (KEPT, WAIVED)
    assert result.disputes[0].answers == [{"No": 2}, {"Yes": 1}]
    assert [*cypher(f"{RELATION} ORDER BY r.rank")[0].values()] == [KEPT, WAIVED, 1, False]
    [departure] = result.departures
    assert cancellation()["traces"][2]["text"][slice(*departure.span)] == WAIVED
    assert (departure.model, departure.instead_text) == ("m3", KEPT)
    screen = cli("show q").prose
    assert f'Contradicted in 1 trace: "{WAIVED}"' in screen
    assert f"against {WAIVED} (1 trace, Yes)" in screen
    assert store.check().findings == []


def test_the_first_of_two_wrong_values_is_disputed_before_its_consequence(store):
    def adding(boxed):
        total = f"Adding the loose pens gives {boxed} + 16 = {boxed + 16}."
        return f"The boxes hold 12 * 7 = {boxed} pens. {total} The answer is {boxed + 16}."

    store.ingest(saying(adding(84), adding(84), f"Multiplying is adding. {adding(74)}"))

    result = store.show("q")
    first = ("The boxes hold 12 * 7 = 84 pens.", "The boxes hold 12 * 7 = 74 pens.")
    assert disputed(result)[0] == first
    assert [(d.instead_text, d.text, d.sign) for d in result.departures] == [(*first, "arithmetic")]


def test_opposite_rulings_need_no_common_words_of_denial(store):
    valid, void = "The modification is binding.", "The modification is unenforceable."

    store.ingest(
        saying(
            f"Ann agreed. Therefore {valid.lower()} Answer: A",
            f"Bo gave nothing. Therefore {void.lower()} Answer: B",
            choices=["Yes", "No"],
        )
    )

    assert [set(pair) for pair in disputed(store.show("q"))] == [{valid, void}]


def test_rescoring_overruling_and_an_export_call_no_model(store, monkeypatch):
    store.ingest(cancellation())
    found = disputed(store.show("q"))
    monkeypatch.setattr(roster.Models, "infer", None)

    store.rescore("q", rule="paper")
    [exported] = store.export("q")
    store.delete("q")
    store.ingest(json.loads(json.dumps(exported)))

    assert disputed(store.show("q")) == found
    assert next(store.export("q"))["result"] | {"revision": 0} == exported["result"] | {
        "revision": 0
    }
    assert store.check().findings == []


def test_a_late_trace_brings_its_dispute_and_takes_it_along_when_deleted(store, cypher):
    line = cancellation()
    store.ingest(line | {"traces": line["traces"][:2]})
    assert store.show("q").disputes == []

    store.ingest(line)
    result = store.show("q")
    assert disputed(result)[0] == (KEPT, WAIVED)

    store.delete_trace("q", result.departures[0].trace_id)
    assert (store.show("q").disputes, cypher(RELATION)) == ([], [])
    assert "consensus_findings" not in next(store.export("q"))


def test_an_auditor_adds_dismisses_and_settles_disputes_and_no_weight_moves(store, cli):
    store.ingest(cancellation())
    before = store.show("q")
    kept, waived = id_of(before, KEPT), id_of(before, WAIVED)
    late, free = (id_of(before, t) for t in ("The cancellation was late.", "The buyer is free."))

    assert cli(f"audit dispute q {kept} {waived} --dismiss --reason r").status == 0
    assert cli(f"audit dispute q {free} {late} --reason r").status == 0
    after = store.show("q")
    assert [dispute.claims for dispute in after.disputes] == [[late, free]]
    assert after.claims == before.claims

    store.audit.override("q", {"action": "undo", "entry": 1, "reason": "r"})
    store.audit.override("q", {"action": "reject_claim", "claim": waived, "reason": "r"})
    settled = [(dispute.claims, dispute.settled) for dispute in store.show("q").disputes]
    assert settled == [([late, free], False), ([kept, waived], True)]
    assert store.check().findings == []


@pytest.mark.parametrize(
    ("action", "texts", "fault"),
    [
        ("dispute", (KEPT, WAIVED), "already in dispute"),
        ("dispute", (KEPT, KEPT), "two different claims"),
        ("dismiss", (KEPT, "The goods came on 1 March."), "not in dispute"),
    ],
)
def test_an_act_that_changes_no_dispute_is_refused(store, action, texts, fault):
    store.ingest(cancellation())
    claims = [id_of(store.show("q"), text) for text in texts]

    with pytest.raises(InputError, match=fault):
        store.audit.override("q", {"action": action, "claims": claims, "reason": "r"})


def test_an_llm_judge_reports_disputes_in_the_requests_that_it_already_gets(store, llm):
    def script(seen):
        shown = numbered(seen.prompt)
        pair = [shown.index(text) + 1 for text in (KEPT, WAIVED) if text in shown]
        return {"groups": [], "contradictions": [pair]}

    llm.script = script
    with Consensus(judge=panel(llm)["judge"]) as judged:
        judged.ingest(cancellation())

    result = store.show("q")
    assert (disputed(result), result.disputes[0].by) == ([(KEPT, WAIVED)], "judge (judge-2)")
    assert all("groups" in seen.schema["properties"] for seen in llm.seen if "Steps" in seen.prompt)


@pytest.mark.parametrize(
    ("fact", "source", "contradicts"),
    [
        ("The tenant gave the keys back to the landlord in June.", "context", 0),
        ("The rent is 800 dollars a month.", "model", 1),
        ("The landlord did not repair the roof.", "model", 1),
        ("The porter broke the window.", "model", 0),
        ("Leases must be in writing.", "model", 0),
    ],
)
def test_a_fact_is_tied_to_what_it_paraphrases_or_contradicts(store, fact, source, contradicts):
    context = (
        "The rent is 900 dollars a month. The landlord repaired the roof. In June, the tenant "
        "returned the keys to the landlord. A neighbour testified that the porter broke the window."
    )

    store.ingest(saying(f"{fact} Answer: Yes", context=context, choices=["Yes", "No"]))

    [claim] = (claim for claim in store.show("q").claims if claim.type == "Fact")
    assert (claim.source, len(claim.contradicts)) == (source, contradicts)


def test_with_no_entailment_model_the_rules_still_find_a_denial(cypher, monkeypatch):
    monkeypatch.setattr(roster, "Entailer", None)

    with Consensus(entailment="none") as store:
        store.ingest(cancellation())

        assert disputed(store.show("q"))[0] == (KEPT, WAIVED)


def test_an_entailment_model_that_cannot_load_names_the_setting(tmp_path):
    with pytest.raises(ServiceError, match='Set `entailment` to another model, or to "none"'):
        roster.Entailer(str(tmp_path))


def test_an_auditors_dispute_follows_most_of_a_claim_through_a_split(store):
    sides = [trace("YES", "a; yes < a", f"m{n}") for n in range(3)]
    store.ingest(question(*sides, trace("NO", "b; no < b")))
    store.audit.override("q", {"action": "dispute", "claims": ["a", "b"], "reason": "r"})
    leaving = [{"trace": store.audit.traces("q")[0].id, "step": "a"}]

    store.audit.override("q", {"action": "split", "claim": "a", "steps": leaving, "reason": "r"})

    assert [dispute.claims for dispute in store.show("q").disputes] == [["a", "b"]]


def test_corrected_steps_are_examined_afresh(store):
    def ingest(*texts):
        traces = [trace(answer, f"{answer}1; end{answer} < {answer}1") for answer in "XY"]
        for each, text in zip(traces, texts, strict=True):
            each["dag"]["nodes"][0]["text"] = text
        store.ingest(question(*traces))
        return [set(pair) for pair in disputed(store.show("q"))]

    assert ingest("The roof leaks.", "Rent is due.") == []
    assert ingest(KEPT, WAIVED) == [{KEPT, WAIVED}]
