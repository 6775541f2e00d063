"""What a trace is taken to cost."""

import pytest

from reasoning_consensus import InputError
from reasoning_consensus.cli.commands.eval import parse_price
from reasoning_consensus.evaluation.panel.pricing import tariff
from reasoning_consensus.records.costs import Cost
from reasoning_consensus.store.spending import ModelOutput, QuestionBill


def bill(*costs):
    """A prompt of 100 tokens, two traces of 300 by `long`, and two of 100 by `short`."""
    written = [ModelOutput("long", 2, 2_400), ModelOutput("short", 2, 800)]
    return QuestionBill("q", False, 400, written, costs)


def cost(stage, model, dollars=None):
    tokens = {"prompt_tokens": 600, "completion_tokens": 200}
    return Cost(stage=stage, model=model, requests=2, dollars=dollars, **tokens)


def test_a_recorded_trace_is_priced_by_its_length():
    found = tariff([bill()], {}, {"long": (1_000, 10_000)})

    assert found.rates["long"] == (400, 3.1, "settings", True)
    assert (found.rates["short"].dollars, found.unpriced) == (None, ["short"])


@pytest.mark.parametrize(
    ("given", "stored", "expected"),
    [
        ({}, None, (0.4, "settings")),
        ({}, 3, (1.5, "stored")),
        ({"long": (0, 0)}, 3, (0, "given")),
    ],
)
def test_a_given_price_beats_a_stored_cost_which_beats_the_settings(given, stored, expected):
    found = tariff([bill(cost("sample", "long", stored))], given, {"long": (1_000, 1_000)})

    assert found.rates["long"] == (400, *expected, False)


def test_requests_from_before_there_were_prices_are_not_free():
    bills = [bill(cost("sample", "long")), bill(cost("sample", "long", 3))]

    assert tariff(bills, {}, {}).rates["long"].dollars == 1.5


def test_traces_share_extraction_and_judging_by_length_but_not_experiments():
    costs = cost("extract", "reader", 5), cost("merge", "judge", 3), cost("score", "critic", 99)

    found = tariff([bill(*costs)], {"long": (0, 0), "short": (0, 0)}, {})

    assert [rate.dollars for rate in found.rates.values()] == [3, 1]
    assert found.processors == ["judge", "reader"]


def test_an_unpriced_extractor_leaves_every_trace_without_a_price():
    found = tariff([bill(cost("extract", "reader"))], {"long": (1, 1), "short": (1, 1)}, {})

    assert ([rate.dollars for rate in found.rates.values()], found.unpriced) == (
        [None, None],
        ["reader"],
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"lnog": (1, 1)}, "The models are: long, short"),
        ({"long": (-1, 1)}, "out of range"),
        ({"long": (1, float("nan"))}, "out of range"),
    ],
)
def test_a_mistaken_price_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        tariff([bill()], given, {})


def test_a_price_is_read_after_the_last_equals_sign():
    assert parse_price("org/m:t=0.6=$.5, 2") == ("org/m:t=0.6", (0.5, 2))


@pytest.mark.parametrize("text", ["m", "m=1", "=1,2", "m=1,2,3", "m=-1,2", "m=nan,1"])
def test_an_unclear_price_shows_the_form(text):
    with pytest.raises(InputError, match="like my-model="):
        parse_price(text)
