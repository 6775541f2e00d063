"""Choosing and scoring panels, on made-up votes."""

from dataclasses import replace
from random import Random

import pytest

from reasoning_consensus import InputError
from reasoning_consensus.evaluation.accuracy import plain_vote
from reasoning_consensus.evaluation.panel.halves import halves
from reasoning_consensus.evaluation.panel.panel_plot import plot_panel
from reasoning_consensus.evaluation.panel.polling import Poll, Turnout
from reasoning_consensus.evaluation.panel.pricing import Tariff, TraceRate
from reasoning_consensus.evaluation.panel.pruning import pruned
from reasoning_consensus.evaluation.panel.study import PanelStudy
from reasoning_consensus.records.weightings import SIMPLE, Ballot, Weighting

SKILLS = {"dear": 1, "cheap": 1, "poor": 0.3}


def ballots(skills, questions=200, samples=1, graded=None):
    """Each model is right as often as its skill says. `graded` questions have a gold answer."""
    random, made = Random(0), []
    for n in range(questions):
        verdicts = tuple(
            (model, "A" if random.random() < skill else random.choice(["B", "C", "D", None]))
            for model, skill in skills.items()
            for _ in range(samples)
        )
        made.append(Ballot(str(n), str(n), verdicts, "A" if graded is None or n < graded else None))
    return made


def without(ballot, model):
    return replace(ballot, verdicts=tuple(v for v in ballot.verdicts if v[0] != model))


def studied(cast, open_ended=frozenset(), **dollars):
    """A trace takes more tokens the later its model's name sorts."""
    rates = {
        model: TraceRate(100 + place, dollars.get(model), None, True)
        for place, model in enumerate(Turnout(cast).models)
    }
    costs = Tariff(rates, [], [model for model in rates if model not in dollars])
    return PanelStudy(halves(cast, seed=1), costs).report("c", 3, open_ended)


def test_a_poll_marks_as_the_products_own_tally_does():
    cast = ballots({"a": 0.5, "b": 0.4, "c": 0.4}, samples=2)
    cast[::3] = [without(ballot, "a") for ballot in cast[::3]]
    weighting = Weighting(name="w", priors={"a": 0.3, "b": 0.1, "c": 0.2})
    poll = Poll(cast, Turnout(cast), weighting, by_gold=True)

    assert poll.marks((2, 2, 2)) == pytest.approx([plain_vote(b, weighting) for b in cast])
    assert poll.marks((2, 0, 2)) == pytest.approx(
        [plain_vote(without(b, "b"), weighting) for b in cast]
    )


def test_fewer_samples_are_taken_in_turn_and_share_their_models_whole_vote():
    verdicts = (("a", "A"), ("a", "A"), ("a", "A"), ("a", "B"), ("b", "C"))
    cast = [Ballot("q", "q", verdicts, "A")]

    assert Poll(cast, Turnout(cast), SIMPLE, by_gold=True).score((1, 1)) == 0.75


def test_the_search_tries_few_panels_and_keeps_what_matters_to_the_last():
    tried = set()

    def score(panel):
        tried.add(panel)
        return float(panel[7] > 0)

    *_, last = pruned((20,) * 30, score, lambda panel: (sum(panel), 0))

    assert (last[7], sum(last)) == (1, 1)
    assert len(tried) < 6_000


def test_the_cheapest_of_two_equal_models_is_chosen_by_money():
    report = studied(ballots(SKILLS), dear=1, cheap=5, poor=0)

    assert (report.unit, report.cheapest.models) == ("dollars", {"dear": 1})
    assert (report.cheapest.score, report.cheapest.dollars, report.full.dollars) == (1, 1, 6)
    assert [panel.models for panel in report.by_cost] == [{"poor": 1}, {"dear": 1}]


def test_a_model_with_no_price_is_not_taken_to_be_free():
    report = studied(ballots(SKILLS), cheap=5, poor=1)

    assert (report.unit, report.unpriced) == ("tokens", ["dear"])
    assert (report.cheapest.models, report.full.dollars) == ({"cheap": 1}, None)


def test_a_point_is_given_up_for_a_cheaper_panel_and_no_more():
    def chosen(mistakes):
        cast = ballots({"dear": 1, "cheap": 1})
        slips = halves(cast, seed=1).choosing[:mistakes]
        slip = (("dear", "A"), ("cheap", None))
        cast = [replace(b, verdicts=slip) if b in slips else b for b in cast]
        return studied(cast, dear=9, cheap=1).cheapest.models

    assert (chosen(1), chosen(2)) == ({"cheap": 1}, {"dear": 1})


def test_leaving_out_shows_which_model_is_needed_and_claims_no_certainty():
    strong, *others = studied(ballots({"strong": 1, "x": 0.4, "y": 0.4})).models

    assert (strong.model, strong.alone) == ("strong", 1)
    assert strong.adds.low > 0.3
    assert all(other.adds.low < other.adds.mean == 0 < other.adds.high for other in others)


def test_the_scoring_questions_gold_changes_no_choice_and_no_vote():
    def choices(report):
        panels = [(panel.models, panel.choosing_score) for panel in report.by_cost]
        return panels, report.cheapest.models, {m.model: m.vote for m in report.models}

    cast = ballots({"a": 0.7, "b": 0.6, "c": 0.6, "d": 0.5}, samples=2)
    scoring = halves(cast, seed=1).scoring
    before = studied(cast)
    after = studied([replace(b, gold_key="B") if b in scoring else b for b in cast])

    assert choices(after) == choices(before)
    assert after.full.score < 0.2 < 0.7 < before.full.score


@pytest.mark.parametrize(
    ("graded", "measure", "scoring"),
    [(0, "agreement", 150), (99, "agreement", 150), (100, "accuracy", 50)],
)
def test_too_little_gold_gives_agreement_with_the_full_panel(graded, measure, scoring):
    report = studied(ballots({"a": 0, "b": 1}, questions=300, graded=graded))

    assert (report.measure, report.scoring_questions, report.full.score) == (measure, scoring, 1)


def test_a_model_is_measured_where_it_was_asked_and_costs_nothing_elsewhere():
    cast = ballots({"rare": 1, "usual": 0.5})
    cast[50:] = [without(ballot, "rare") for ballot in cast[50:]]

    report = studied(cast, rare=4, usual=1)

    rare = report.models[0]
    assert (rare.questions, rare.alone, rare.dollars, report.full.dollars) == (50, 1, 4, 2)
    assert len(halves(cast, seed=1, complete=True).both) == 50


def test_one_model_is_compared_by_its_samples():
    report = studied(ballots({"only": 0.6}, samples=10))

    assert report.models[0].adds is None
    assert [panel.samples for panel in report.by_samples][:2] == [1, 2]
    assert report.cheapest.score > report.by_samples[0].score + 0.2


def test_stopping_early_spares_samples_except_on_open_ended_questions():
    cast = ballots({"a": 1}, samples=9)

    assert studied(cast).until_settled.samples == 5
    assert studied(cast, {ballot.uid for ballot in cast}).until_settled.samples == 9


@pytest.mark.parametrize(
    ("cast", "complete", "message"),
    [
        ([], False, "this collection has 0"),
        (ballots(SKILLS, questions=19), False, "needs 20 finished questions"),
        ([replace(b, verdicts=(("a", None),)) for b in ballots(SKILLS)], False, "with a verdict"),
        (ballots({"only": 1}), False, "more than one trace"),
        (ballots(SKILLS, 5) + ballots({"a": 1}), True, "Leave out --complete"),
    ],
)
def test_too_little_to_compare_is_refused_with_the_fix(cast, complete, message):
    with pytest.raises(InputError, match=message):
        halves(cast, 1, complete)


def test_the_plot_writes_names_as_they_are(tmp_path):
    plot_panel(studied(ballots({r"$\frac$": 0.9, "b": 0.5})), tmp_path / "panel.svg")

    drawn = (tmp_path / "panel.svg").read_text()
    assert r">$\frac$<" in drawn
    assert "Against tokens" in drawn
