"""From raw traces to stored claims: what two models both say is counted for both."""

import pytest

from reasoning_consensus import Consensus
from tests.support.builders import question
from tests.support.players import chain, panel, play, role

STATED = "The notice was late. Answer: Yes"
DRAWN = "The notice came on day 41. So the notice was late. Answer: Yes"


def traces(*texts):
    return [{"model": f"m{n}", "text": text} for n, text in enumerate(texts)]


def held(store, words):
    return sorted(claim.traces for claim in store.show("q").claims if words in claim.text)


@pytest.mark.parametrize("judged", [False, True], ids=["builtin", "llm"])
@pytest.mark.parametrize(("across_types", "expected"), [(None, [2]), ("false", [1, 1])])
def test_a_fact_and_an_inference_are_one_claim_unless_types_are_kept_apart(
    cypher, llm, monkeypatch, judged, across_types, expected
):
    monkeypatch.setenv("CONSENSUS_ACROSS_TYPES", across_types or "")
    llm.script = lambda _: {"groups": []}
    with Consensus(**({"judge": panel(llm)["judge"]} if judged else {})) as store:
        store.ingest(question(*traces(STATED, DRAWN)))

        assert held(store, "was late") == expected
        assert store.check().findings == []


def test_a_question_from_the_first_release_keeps_its_types_apart_until_it_is_redone(
    cypher, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setenv("CONSENSUS_ACROSS_TYPES", "false")
        with Consensus() as store:
            store.ingest(question(*traces(STATED, DRAWN)))
    cypher("MATCH (q:Question) REMOVE q.across_types")

    with Consensus() as store:
        store.ingest(question(*traces(STATED, DRAWN, DRAWN)))
        assert held(store, "was late") == [1, 2]
    with Consensus(judge="builtin") as store:
        store.redo("q")
        assert held(store, "was late") == [3]


def test_one_formula_in_three_notations_is_one_claim_and_another_value_is_not(store):
    lines = ("C(10,4) = 210.", r"$\binom{10}{4} = 210$.", "10 choose 4 = 210.", "C(10,4) = 120.")
    store.ingest(question(*traces(*(f"{line}\nAnswer: Yes" for line in lines))))

    assert (held(store, "210"), held(store, "120")) == ([3], [1])


def test_the_conclusions_of_one_answer_are_one_claim_however_an_llm_words_them(cypher, llm):
    def script(seen):
        if role(seen) != "extract":
            return play(seen)
        argument = chain(seen.prompt)
        argument["conclusion"]["text"] = f"Verdict number {len(seen.prompt)} goes to Ann."
        return argument

    llm.script, models = script, panel(llm)
    with Consensus(extractor=models["extractor"], judge=models["judge"]) as store:
        store.ingest(question(*traces(STATED, DRAWN)))
        store.ingest(question(*traces(STATED, DRAWN, f"It rained. {DRAWN}")))

        assert held(store, "Verdict number") == [3]
        assert store.check().findings == []
    placed = cypher("MATCH (s:Step:Conclusion) RETURN s.verdict AS how ORDER BY how")
    assert [row["how"] for row in placed] == ["answer", "answer", "first"]


def test_traces_on_an_agree_or_disagree_question_vote_by_their_side(store):
    ban = "cars should be banned from the old town"
    texts = (
        f"The air is dirty. The streets are narrow. Children play there. Therefore, {ban}.",
        f"Shops need deliveries. Therefore, I disagree with the statement that {ban}.",
        "Residents need access. Disagree: cars should not be banned from the old town.",
        "A ban hurts some. So cars should not be banned from the old town, but slowed down.",
    )
    asked = {"id": "q", "question": f"Do you agree or disagree? {ban.capitalize()}."}
    store.ingest(asked | {"traces": traces(*texts[:3])})
    store.ingest(asked | {"traces": traces(*texts)})

    result = store.show("q")
    assert [answer.traces for answer in result.answers] == [3, 1]
    assert "should not be banned" in result.answer
    assert store.check().findings == []
