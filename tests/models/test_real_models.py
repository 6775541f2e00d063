"""The whole pipeline on real, tiny models. What they say is poor: these test the protocol."""

from pathlib import Path

from reasoning_consensus import Consensus
from tests.support.builders import question, stating
from tests.support.llama import MODEL

CAPITAL = {"question": "What is the capital of France?", "choices": ["Rome", "Paris"]}


def ingest(llama, role, line, **keys):
    """The question's one trace or more, once the model has played that role in full."""
    model = {"model": llama.model, "endpoint": llama.url, "temperature": 0, **keys}
    with Consensus(**{role: [model] if role == "generators" else model}) as store:
        assert "failed" not in {check.status for check in store.doctor()}
        report = store.ingest(line)
        [exported] = store.export()
    [cost] = report.costs
    assert (report.done, report.partial) == (1, 0)
    assert min(cost.prompt_tokens, cost.completion_tokens) > cost.requests
    return exported["traces"]


def test_llama_server_samples(llama, cypher):
    [trace] = ingest(llama, "generators", CAPITAL, samples=1, constrain=True)

    assert trace["text"].endswith(f"Answer: {trace['answer']}")
    assert trace["dag"]["nodes"][-1]["type"] == "Conclusion"


def test_llama_server_extracts(llama, cypher):
    given = {"model": "m", "text": "Paris is the capital of France.", "answer": "B"}

    # Left alone, a model this small fills every list with steps that do not exist.
    nudge = {"logit_bias": {" [": -8, " [[": -8, " [],": 6}}

    [trace] = ingest(
        llama, "extractor", CAPITAL | {"traces": [given]}, extra_body=nudge, max_tokens=500
    )

    conclusion = trace["dag"]["nodes"][-1]
    assert trace["extractor"].startswith(llama.model)
    assert (conclusion["type"], conclusion["span"]) == ("Conclusion", [0, len(given["text"])])
    assert "Paris" in conclusion["text"]


def test_llama_server_judges(llama, cypher):
    line = question(stating("The roof leaks."), stating("The roof is leaking."))

    traces = ingest(llama, "judge", line, strategy="pairwise")

    [judgement] = cypher("MATCH (j:Judgement) RETURN j.parts AS parts, j.error AS error")
    clusters = {trace["dag"]["nodes"][0]["cluster"] for trace in traces}
    assert judgement["error"] is None
    assert len(clusters) == len(set(judgement["parts"]))


def test_ask_works_with_nothing_configured_and_says_that_it_is_weak(cli, store):
    Path("consensus.toml").write_text(f"[local]\nmodel = '{MODEL}'\ntemperature = 0")
    ask = "ask 'What is the capital of France?' --choice Rome --choice Paris --samples 1"

    run = cli(ask)

    assert run.status == 0
    assert "It is weak" in run.err
    assert "weak stand-in" in run.prose
    assert next(store.list()).traces_scored == 1


def test_the_weak_model_never_joins_other_traces_or_a_question_that_waits(store):
    store.ingest(question(stating("It rained.")))

    report = store.ingest({"id": "q", "question": "Is it so?", "gold": "YES"}, question(id="later"))

    assert (report.done, report.waiting, report.costs) == (1, 1, [])
