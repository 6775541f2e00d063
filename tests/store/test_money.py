"""Prices, the cost that a provider reports, and budgets in money."""

from functools import partial
from pathlib import Path

import pytest

from reasoning_consensus import Consensus, InputError
from tests.support.builders import write_lines
from tests.support.players import panel, play, repairs
from tests.support.scripted import says

PRICES = {"input_price": 10, "output_price": 100}  # so a scripted reply costs $0.002


def billing(seen, cost=0.01):
    reply = says(play(seen))
    reply.body["usage"]["cost"] = cost
    return reply


@pytest.mark.parametrize(("cost", "dollars"), [({"total_cost": 0.01}, 0.04), ("n/a", 0.008)])
def test_a_bill_of_another_shape_loses_no_reply(cypher, llm, cost, dollars):
    llm.script = partial(billing, cost=cost)
    with Consensus(generators=panel(llm, **PRICES)["generators"]) as store:
        assert store.ask(**repairs()).usage.dollars == dollars


def test_money_shows_in_the_dry_run_the_summary_the_status_and_the_result(cli, llm):
    llm.script = play
    tables = [
        f'[[generators]]\nmodel = "{name}"\nendpoint = "{llm.url}"\nsamples = 2\n{prices}'
        for name, prices in (("big", "input_price = 10\noutput_price = 100\n"), ("small", ""))
    ]
    Path("consensus.toml").write_text("".join(tables))
    write_lines("f.jsonl", repairs())

    assert "$0.08" in cli("ingest f.jsonl --dry-run").prose
    for told in (cli("ingest f.jsonl").prose, cli("status").prose):
        assert "sample big 2 200 20 0 $0.004 sample small 2 200 20 0 no price" in told
    assert "Cost 4 requests, 440 tokens, $0.004" in cli("show q").prose


def test_a_providers_own_figure_beats_the_prices_and_guides_an_estimate(cypher, llm):
    llm.script = billing
    with Consensus(generators=panel(llm, **PRICES)["generators"]) as priced:
        assert priced.ask(**repairs()).usage.dollars == 0.04
    with Consensus(generators=panel(llm)["generators"]) as unpriced:
        assert all(cost.dollars for cost in unpriced.estimate_ingest(repairs("r")).costs)

    assert cypher("MATCH (c:Cost) RETURN sum(c.dollars) AS spent") == [{"spent": 0.04}]


@pytest.mark.parametrize(("script", "keys", "each"), [(play, PRICES, 0.002), (billing, {}, 0.01)])
def test_a_budget_in_money_is_passed_by_one_request_at_most(cypher, llm, script, keys, each):
    llm.script = script
    with Consensus(generators=panel(llm, **keys)["generators"]) as store:
        report = store.ingest(*map(repairs, "abcd"), budget=f"{4.5 * each}USD")

        assert (len(llm.seen), report.pending >= 3) == (5, True)
        assert store.ingest(*map(repairs, "abcd"), budget="$1").pending == 0
    assert len(llm.seen) == 16


def test_a_budget_in_money_stops_at_the_first_reply_of_unknown_cost(cypher, llm):
    llm.script = play
    with Consensus(**panel(llm)) as store:
        with pytest.raises(InputError, match="has no prices, and its server reports no cost"):
            store.ingest(*map(repairs, "abcd"), budget="5USD")

        assert len(llm.seen) == store.status().collections[0].traces == 1
