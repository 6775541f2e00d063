"""Steps that are worded alike, and whose pronouns may stand for different things."""

import asyncio
from dataclasses import replace

import pytest

from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.strategies import merge_steps, merge_verified
from reasoning_consensus.merging.wordings import Item
from tests.unit.merging.test_clustering import QUESTION, near
from tests.unit.merging.test_strategies import Verifier

FOUR, SIX = "The first number is 4.", "The second number is 6."
each_judge = pytest.mark.parametrize(
    "merge",
    [
        lambda *given: merge_steps(*given, RuleJudge()),
        lambda *given: merge_verified(*given, Verifier(lambda text: "even" in text), "partition"),
    ],
    ids=["builtin", "llm"],
)


def last_steps_merge(merge, one, other, question=QUESTION):
    items = [
        Item(uid=f"{trace}{at}", trace=trace, type="Fact", text=text)
        for trace, texts in (("a", one), ("b", other))
        for at, text in enumerate(texts)
    ]
    merges = asyncio.run(merge(question, items, near((one[-1], other[-1]))))
    return merges[len(one) - 1].cluster == merges[-1].cluster


@each_judge
@pytest.mark.parametrize(
    "text", ["It is even.", "So this is even.", "Its square is even.", "Doubling it gives 8."]
)
def test_a_pronoun_is_the_same_only_after_the_same_step(merge, text):
    assert not last_steps_merge(merge, [FOUR, text], [SIX, text])
    assert last_steps_merge(merge, [FOUR, text], [f"So {FOUR.lower()}", "It is small.", text])


@each_judge
def test_a_paraphrase_needs_the_same_step_before_it_too(merge):
    assert not last_steps_merge(merge, [FOUR, "It is even."], [SIX, "So it is even."])
    assert last_steps_merge(merge, [FOUR, "It is even."], [FOUR, "So it is even."])


@each_judge
@pytest.mark.parametrize(
    "text", ["It is clear that 10 is even.", "If a number ends in 0, it is even.", "She sold it."]
)
def test_an_empty_explained_or_quoted_pronoun_leans_on_nothing(merge, text):
    question = replace(QUESTION, context="Ann had a car. She sold it.")

    assert last_steps_merge(merge, [FOUR, text], [SIX, text], question)
