"""Sampling that stops once the answer is settled."""

from collections import Counter

import pytest

from reasoning_consensus import Consensus
from tests.support.builders import write_lines
from tests.support.players import WORDINGS, panel, play, repairs, role, spoiled
from tests.support.scripted import error

PRIORS = {"small": 1, "big": 5}


def sampled(llm):
    return Counter(seen.model for seen in llm.seen if role(seen) == "sample")


def ingest(
    llm,
    *lines,
    models=("small", "big"),
    samples=4,
    priors=PRIORS,
    budget=None,
    rule=None,
    **settings,
):
    generators = panel(llm, *models, samples=samples)["generators"]
    with Consensus(generators=generators, **{"until_settled": True} | settings) as store:
        report = store.ingest(*lines or [repairs()], priors=priors, budget=budget, rule=rule)
        return report, store.show("q")


def wavering(seen):
    seed = seen.body["seed"]
    return f"{WORDINGS[seen.model]} It is clause {seed}.\nAnswer: {'AAB'[seed % 3]}"


def test_the_most_trusted_go_first_and_a_later_run_fills_in_the_rest(store, llm):
    llm.script = play

    report, result = ingest(llm)

    assert sampled(llm) == {"big": 3}
    assert (report.samples_taken, report.samples_saved, report.partial) == (3, 5, 0)
    assert (result.answer, result.partial, result.settled) == ("A", False, True)
    assert result.saved_samples == {"big": 1, "small": 4}
    assert ingest(llm)[0].skipped == 1
    assert ingest(llm, models=["big"], samples=1, until_settled=False)[0].skipped == 1
    assert store.retry().questions == 0
    assert store.check().ok
    store.ingest(next(store.export("q")) | {"id": "copy"})
    assert store.show("copy").as_result() == result.as_result()

    _, filled = ingest(llm, until_settled=False)

    assert sampled(llm) == {"big": 4, "small": 4}
    assert (filled.traces_total, filled.saved_samples, filled.settled) == (8, {}, None)
    assert store.show("q", revision=1).saved_samples == result.saved_samples


def test_the_command_line_says_what_was_saved(cli, llm):
    llm.script = play
    write_lines("f.jsonl", repairs())
    command = f"ingest f.jsonl --model big --endpoint {llm.url} --samples 9 --until-settled"

    assert "Stopping once settled will save some" in cli(f"{command} --dry-run").prose
    run = cli(command)

    assert (run.status, "saved 4 of 9 samples (44%)" in run.prose) == (0, True)
    assert "Settled after 5 traces, which saved 4 samples: big ×4." in cli("show q").prose
    assert "saved 2 of 9" in cli(f"{command} --min-traces 7").prose


def test_an_interrupted_run_takes_the_same_samples(store, llm):
    llm.script, lines = wavering, [*map(repairs, "qrs")]
    ingest(llm, *lines, priors={"big": 2})
    whole, requests = [store.show(id).as_result() for id in "qrs"], len(llm.seen)
    store.delete(collection="default")

    while ingest(llm, *lines, priors={"big": 2}, budget=1)[0].pending:
        pass

    assert [store.show(id).as_result() for id in "qrs"] == whole
    assert len(llm.seen) == 2 * requests < 2 * 24


def test_a_trace_that_extraction_discards_is_made_up_for(store, llm):
    llm.script = spoiled("extract", "No graph.", times=2)

    _, result = ingest(
        llm, extractor=panel(llm, concurrency=1)["extractor"], samples=1, min_traces=1
    )

    assert sampled(llm) == {"big": 1, "small": 1}
    assert (result.traces_scored, result.saved_samples, result.revision) == (1, {}, 1)


def test_a_failed_sample_is_not_missed_if_the_answer_is_settled_without_it(store, llm):
    llm.script = spoiled("big", error(500), times=1)

    _, result = ingest(llm)

    assert (result.partial, result.settled, result.traces_scored) == (False, True, 3)
    llm.script = spoiled("big", error(500))
    assert ingest(llm, repairs("r"))[0].partial == 1


def test_new_votes_can_unsettle_it_and_only_a_run_that_samples_takes_more(store, llm):
    llm.script = play
    ingest(llm)

    store.rescore("q", weighting="simple")
    store.ingest(repairs() | {"traces": [{"model": "m", "text": "It leaks.", "answer": "B"}]})

    assert sampled(llm) == {"big": 3}
    assert "could now change the answer" in store.audit.narrative("q").cautions[0]
    assert ingest(llm, priors=None)[1].settled
    assert sampled(llm).total() == 5


@pytest.mark.parametrize(
    ("line", "rule"),
    [(repairs(), "paper"), ({"id": "q", "question": "Why?", "open_ended": True}, None)],
)
def test_what_votes_cannot_settle_takes_all_its_samples(store, llm, caplog, line, rule):
    llm.script = play

    ingest(llm, line, rule=rule)

    assert sampled(llm).total() == 8
    assert "All samples are taken for 1 of the questions" in caplog.text


def test_one_call_can_replace_the_setting(cypher, llm):
    llm.script = play
    generators = panel(llm, "big", samples=7)["generators"]

    with Consensus(generators=generators) as store:
        assert store.estimate_ingest(repairs("a"), until_settled=True).may_stop_early
        assert store.ask(**repairs("a"), until_settled=True).traces_total == 4
        assert store.ask(**repairs("b")).traces_total == 7
    with Consensus(generators=generators, until_settled=True) as store:
        assert store.ingest(repairs("c"), until_settled=False).samples_taken == 7
