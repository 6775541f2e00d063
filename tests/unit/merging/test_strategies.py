import asyncio
import random
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning_consensus.merging.partition import IN_FLIGHT, MAX_SHOWN, request_limit
from reasoning_consensus.merging.strategies import merge_verified
from reasoning_consensus.merging.wordings import Item, Pair
from reasoning_consensus.records.evidence import Judgement
from tests.unit.merging.test_clustering import QUESTION, clusters, near, partition, steps

each_strategy = pytest.mark.parametrize("strategy", ["partition", "pairwise"])


class Verifier:
    """Steps are the same if `claim` says so of their texts: by default, by the first letter."""

    name = "test"

    def __init__(self, claim=lambda text: text[0].lower(), first=None):
        self.claim, self.first, self.asked = claim, first, []

    async def verify(self, question, comparison):
        self.asked.append(comparison)
        claim = self.first if self.first and len(self.asked) == 1 else self.claim
        claims = [claim(step.text) for step in comparison.steps]
        if None in claims:
            return Judgement(None, "unreadable")
        return Judgement(tuple(map(claims.index, claims)))

    @property
    def shown(self):
        return [[step.text for step in comparison.steps] for comparison in self.asked]


def merge(items, candidates, verifier, strategy="partition"):
    return asyncio.run(merge_verified(QUESTION, items, candidates, verifier, strategy))


def all_near(texts):
    return near(*combinations(texts, 2))


def paraphrases(traces, claims="abcd"):
    """Each trace states every claim in words of its own, near a few others' words."""
    items = [
        Item(uid=f"{claim}{t}", trace=f"t{t:03}", type="Fact", text=f"{claim}{t}")
        for t in range(traces)
        for claim in claims
    ]
    return items, [
        Pair("Fact", f"{a}{t}", f"{b}{t + gap}", 0.9 if a == b else 0.7)
        for a, b in [*zip(claims, claims, strict=True), *pairwise(claims)]
        for gap in (1, 2, 3)
        for t in range(traces - gap)
    ]


@each_strategy
def test_a_merge_records_its_match_and_identical_wording_is_not_asked_about(strategy):
    verifier = Verifier()
    merges = merge(steps("a", "A", " a", "b"), near("aA", "Aa", "ab"), verifier, strategy)

    assert [(m.how, m.matched, m.similarity) for m in merges] == [
        ("first", "u0", 1),
        ("same", "u0", 0.8),
        ("identical", "u0", 1),
        ("first", "u3", 1),
    ]
    assert all(len(set(texts)) == len(texts) for texts in verifier.shown)


@each_strategy
def test_a_judge_that_joins_everything_joins_only_linked_steps_of_one_kind(strategy):
    items = steps(*"abcd")
    items += [
        Item(uid=t, trace=t, type="Conclusion", text=t, answer=answer)
        for t, answer in zip("ghi", "AAB", strict=True)
    ]
    candidates = near("ab", "cd")
    candidates += near(*combinations("ghi", 2), step_type="Conclusion")

    merges = merge(items, candidates, Verifier(lambda text: 0), strategy)

    assert partition(items, merges) == ["ab", "cd", "gh", "i"]


def test_one_part_for_a_long_list_from_few_traces_is_not_believed():
    items, candidates = paraphrases(3)

    merges = merge(items, candidates, Verifier(lambda text: 0))

    assert len({m.cluster for m in merges}) == len(items)


@each_strategy
def test_an_unreadable_verdict_merges_nothing(strategy):
    items, verifier = steps("a", "A"), Verifier(lambda text: None)

    assert partition(items, merge(items, near("aA"), verifier, strategy)) == ["A", "a"]
    assert 1 <= len(verifier.asked) <= 2


def test_steps_in_an_unreadable_request_are_asked_about_again():
    items = steps("a", "A")

    assert partition(items, merge(items, near("aA"), Verifier(first=lambda text: None))) == ["aA"]


@pytest.mark.parametrize("wrong", ["a", "alone"])
def test_later_requests_put_right_a_misplaced_step(wrong):
    items = steps(*["a"] * 3, *["A"] * 3, *["b"] * 3, *["B"] * 3)
    verifier = Verifier(first=lambda text: wrong if text == "B" else text.lower())

    merges = merge(items, all_near("aAbB"), verifier)

    assert partition(items, merges) == ["aaaAAA", "bbbBBB"]


def test_pairwise_asks_each_candidate_once_and_joins_through_any_yes():
    class Chain(Verifier):
        async def verify(self, question, comparison):
            self.asked.append(comparison)
            return Judgement((0, int(self.shown[-1] == ["a", "c"])))

    items, verifier = steps(*"abc"), Chain()
    merges = merge(items, near("ab", "ba", "bc", "ac"), verifier, "pairwise")

    assert partition(items, merges) == ["abc"]
    assert sorted(verifier.shown) == [["a", "b"], ["a", "c"], ["b", "c"]]


@each_strategy
def test_a_late_step_meets_one_wording_of_each_claim(strategy):
    items, verifier = steps("a1@k", "a2@k", "a2@k", "b1@j", "b2@j", "a3"), Verifier()

    [late] = merge(items, all_near({item.text for item in items}), verifier, strategy)

    assert (late.cluster, late.how) == ("k", "same")
    assert {text for texts in verifier.shown for text in texts} == {"a2", "b1", "a3"}


@each_strategy
def test_a_late_step_that_matches_two_claims_joins_the_nearer(strategy):
    candidates = [Pair("Fact", "a1", "a3", 0.7), Pair("Fact", "a2", "a3", 0.9)]

    [late] = merge(steps("a1@k", "a2@j", "a3"), candidates, Verifier(), strategy)

    assert (late.cluster, late.matched, late.similarity) == ("j", "u1", 0.9)


def test_requests_grow_with_the_steps_and_every_claim_is_found():
    requests = {}
    for traces in (20, 200):
        (items, candidates), verifier = paraphrases(traces), Verifier()
        merges = merge(items, candidates, verifier)
        requests[traces] = len(verifier.asked)

        assert len({(m.uid[0], m.cluster) for m in merges}) == 4
        assert len({m.cluster for m in merges}) == 4
        assert max(map(len, verifier.shown)) == MAX_SHOWN
        assert requests[traces] <= request_limit(len(items))
    assert requests[200] <= 15 * requests[20]


class Erratic(Verifier):
    """Its verdict depends on the comparison alone, and its delay on `pace`."""

    def __init__(self, seed, pace):
        super().__init__()
        self.seed, self.pace = seed, random.Random(pace)

    async def verify(self, question, comparison):
        self.asked.append(comparison)
        for _ in range(self.pace.randrange(4)):
            await asyncio.sleep(0)
        chance = random.Random(f"{self.seed}{comparison}")
        parts = tuple(chance.randrange(3) for _ in comparison.steps)
        return Judgement(parts) if chance.random() < 0.9 else Judgement(None, "unreadable")


@each_strategy
@settings(max_examples=60)
@given(seed=st.integers(), size=st.integers(2, 50))
def test_any_verdicts_give_a_sound_merge_that_replays(strategy, seed, size):
    chance = random.Random(seed)
    items = [
        Item(
            uid=f"u{n}",
            trace=f"t{n // 3:02}",
            type=chance.choice(["Fact", "Fact", "Reasoning"]),
            text=chance.choice("abcdefghijklmnopqrst"),
            cluster=chance.choice([None] * 8 + ["k1", "k2"]),
        )
        for n in range(size)
    ]
    cosines = {
        (a[0], a[1], b[1]): round(chance.uniform(0.55, 1), 1)
        for a, b in combinations(sorted({(item.type, item.text) for item in items}), 2)
        if a[0] == b[0] and chance.random() < 0.4
    }
    verifier = Erratic(seed, pace=0)
    merges = merge(items, [Pair(*key, c) for key, c in cosines.items()], verifier, strategy)

    by_uid = {item.uid: item for item in items}
    placed = dict(zip(by_uid, clusters(items, merges), strict=True))
    assert [m.uid for m in merges] == [item.uid for item in items if not item.cluster]
    for m in merges:
        step, matched = by_uid[m.uid], by_uid[m.matched]
        assert (placed[m.matched], matched.type) == (m.cluster, step.type)
        if m.how == "same":
            assert m.similarity == cosines[step.type, *sorted((step.text, matched.text))]
    settled = {(item.type, item.text) for item in items if item.cluster}
    assert all({step[:2] for step in asked.steps} - settled for asked in verifier.asked)
    assert len(set(verifier.asked)) == len(verifier.asked)

    renamed = [replace(item, uid=f"v{-n}") for n, item in enumerate(items)]
    turned = [Pair(kind, b, a, cosine) for (kind, a, b), cosine in cosines.items()]
    chance.shuffle(turned)
    again = Erratic(seed, pace=1)
    assert clusters(renamed, merge(renamed, turned, again, strategy)) == list(placed.values())
    assert again.asked == verifier.asked


class Slow(Verifier):
    """The first request raises `error`, if there is one. The others wait for `go`."""

    def __init__(self, error=None):
        super().__init__()
        self.error, self.go = error, asyncio.Event()
        self.waiting = self.finished = 0

    async def verify(self, question, comparison):
        judgement = await super().verify(question, comparison)
        if self.error and len(self.asked) == 1:
            raise self.error
        self.waiting += 1
        try:
            await self.go.wait()
        finally:
            self.waiting -= 1
        self.finished += 1
        return judgement


async def started(verifier, strategy):
    task = asyncio.create_task(merge_verified(QUESTION, *paraphrases(20), verifier, strategy))
    for _ in range(5):
        await asyncio.sleep(0)
    return task


@each_strategy
def test_an_error_is_raised_once_the_requests_in_flight_have_finished(strategy):
    async def run():
        verifier = Slow(LookupError("no reply"))
        task = await started(verifier, strategy)
        in_flight = verifier.waiting
        verifier.go.set()
        with pytest.raises(LookupError) as raised:
            await task
        assert raised.value is verifier.error
        assert verifier.finished == in_flight == len(verifier.asked) - 1 > 1

    asyncio.run(run())


@each_strategy
def test_cancelling_cancels_every_request(strategy):
    async def run():
        verifier = Slow()
        task = await started(verifier, strategy)
        assert 1 < verifier.waiting <= IN_FLIGHT
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert (verifier.waiting, verifier.finished) == (0, 0)

    asyncio.run(run())


def test_pairwise_gets_through_more_pairs_than_may_be_in_flight():
    (items, candidates), verifier = paraphrases(20), Verifier()
    merges = merge(items, candidates, verifier, "pairwise")

    assert len(verifier.asked) == len(candidates) > IN_FLIGHT
    assert len({m.cluster for m in merges}) == 4


@each_strategy
def test_no_verdict_joins_a_statement_with_its_plain_denial(strategy):
    texts = ["Ann paid the fee.", "Ann settled up.", "Ann did not pay the fee."]
    items = steps(*texts)

    merges = merge(items, all_near(texts), Verifier(lambda text: "all one"), strategy)

    paid, settled, denied = (placed.cluster for placed in merges)
    assert paid != denied
    assert settled in (paid, denied)
