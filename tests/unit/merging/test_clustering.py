import asyncio
import random
from collections import defaultdict
from dataclasses import replace
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reasoning_consensus.merging.rule_judge import RuleJudge
from reasoning_consensus.merging.strategies import merge_steps
from reasoning_consensus.merging.wordings import Item, Pair, wording
from reasoning_consensus.records.questions import Question

QUESTION = Question(id="q", collection="c", text="Is the lease valid?")


class TableJudge:
    """Wordings are single letters, and `ab=0.9` scores the pair of "a" and "b"."""

    name = "table"

    def __init__(self, default=0.0, **scores):
        self.scores, self.default, self.asked = scores, default, []

    async def compare(self, question, pairs):
        keys = ["".join(sorted((pair.left, pair.right))) for pair in pairs]
        self.asked += keys
        return [self.scores.get(key, self.default) for key in keys]


def steps(*texts, **fields):
    """One trace for each text. "a@k" is the text "a", already in cluster "k"."""
    return [
        Item(
            uid=f"u{n}",
            trace=f"t{n}",
            text=text,
            cluster=cluster or None,
            **{"type": "Fact"} | fields,
        )
        for n, (text, _, cluster) in enumerate(text.partition("@") for text in texts)
    ]


def near(*pairs, step_type="Fact"):
    return [Pair(step_type, left, right, 0.8) for left, right in pairs]


def merge(items, candidates, judge):
    return asyncio.run(merge_steps(QUESTION, items, candidates, judge))


def clusters(items, merges):
    found = {merge.uid: merge.cluster for merge in merges}
    return [item.cluster or found[item.uid] for item in items]


def partition(items, merges):
    texts = defaultdict(str)
    for item, cluster in zip(items, clusters(items, merges), strict=True):
        texts[cluster] += item.text
    return sorted(texts.values())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("  The  rent\n is\tdue. ", "The rent is due."),
        ("It  returns 'a  b'  here", "It returns 'a  b' here"),
        ('x =  " "', 'x = " "'),
        ("Ann's  dog isn't  Raj's", "Ann's dog isn't Raj's"),
    ],
)
def test_wording_normalises_spacing_outside_literals(text, expected):
    assert wording(text) == expected


def test_only_identical_wording_skips_the_judge():
    items, judge = steps("is DD", "is  DD", "is Dd"), TableJudge()
    merges = merge(items, near(("is DD", "is Dd")), judge)
    assert [(m.how, m.matched) for m in merges] == [
        ("first", "u0"),
        ("identical", "u0"),
        ("first", "u2"),
    ]
    assert len(judge.asked) == 1


def test_an_accepted_step_records_its_match():
    first, second = merge(steps("a", "b"), near("ba", "ab"), TableJudge(ab=0.9))
    assert (second.cluster, second.how) == (first.cluster, "same")
    assert (second.matched, second.similarity) == ("u0", 0.8)


def test_types_and_answers_are_never_mixed_or_judged():
    items = [
        Item(uid="1", trace="1", type="Fact", text="a"),
        Item(uid="2", trace="2", type="Conclusion", text="a", answer="A"),
        Item(uid="3", trace="3", type="Conclusion", text="a", answer="B"),
        Item(uid="4", trace="4", type="Conclusion", text="b", answer="C"),
    ]
    judge = TableJudge(default=1)
    merges = merge(items, near("ab", step_type="Conclusion"), judge)
    assert len({m.cluster for m in merges}) == 4
    assert judge.asked == []


def test_one_wrong_yes_does_not_fuse_two_clusters():
    items = steps(*"abxy")
    judge = TableJudge(default=0.1, ab=0.9, xy=0.9, bx=0.89)
    assert partition(items, merge(items, near("ab", "xy", "bx"), judge)) == ["ab", "xy"]


@pytest.mark.parametrize("first", ["a", "a@k"])
@pytest.mark.parametrize("candidates", [("ab", "bc"), ("ab", "bc", "ac")])
def test_a_forbidden_pair_is_not_joined_through_a_third_step(first, candidates):
    items = steps(first, "b", "c")
    merges = merge(items, near(*candidates), TableJudge(ab=1, bc=0.99, ac=0))
    assert partition(items, merges) == ["ab", "c"]


def test_a_pair_that_was_no_candidate_joins_once_the_judge_accepts_it():
    items = steps(*"abc")
    assert partition(items, merge(items, near("ab", "bc"), TableJudge(default=0.9))) == ["abc"]


@pytest.mark.parametrize(("score", "expected"), [(0.9, ["a", "b"]), (0.99, ["ab"])])
def test_steps_of_one_trace_merge_only_if_the_judge_is_sure(score, expected):
    items = [replace(item, trace="t") for item in steps("a", "b")]
    assert partition(items, merge(items, near("ab"), TableJudge(ab=score))) == expected


def test_late_steps_join_existing_clusters_without_fusing_them():
    items = steps("a@k1", "b@k2", "c", "a")
    merges = merge(items, near("ac", "bc"), TableJudge(default=1, ac=0.8))
    assert [(m.cluster, m.how, m.matched) for m in merges] == [
        ("k2", "same", "u1"),
        ("k1", "identical", "u0"),
    ]


def test_a_new_id_avoids_an_existing_one():
    [alone] = merge(steps("a"), [], TableJudge())
    [crowded] = merge(steps("a", f"b@{alone.cluster}"), [], TableJudge())
    assert crowded.cluster != alone.cluster


def test_the_rule_judge_merges_paraphrases_and_keeps_their_negation_apart():
    texts = ["The lease is valid.", "The lease is not valid.", "The lease is invalid."]
    items = steps(*texts)
    merges = merge(items, near(*combinations(texts, 2)), RuleJudge())
    assert partition(items, merges) == [texts[1] + texts[2], texts[0]]


LETTERS = "abcdefg"
PAIRS = ["".join(pair) for pair in combinations(LETTERS, 2)]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    texts=st.lists(
        st.tuples(st.sampled_from(LETTERS), st.sampled_from(["", "", "", "@k1", "@k2"])).map(
            "".join
        ),
        min_size=4,
        max_size=12,
    ),
    scores=st.fixed_dictionaries(dict.fromkeys(PAIRS, st.sampled_from([1, 0.9, 0.6, 0.3, 0]))),
    distant=st.sets(st.sampled_from(PAIRS)),
    seed=st.integers(),
)
def test_any_merge_is_sound_and_ignores_order_and_uids(texts, scores, distant, seed):
    items, judge = steps(*texts), TableJudge(**scores)
    candidates = near(*(pair for pair in PAIRS if pair not in distant))
    merges = merge(items, candidates, judge)
    placed = clusters(items, merges)
    assert [m.uid for m in merges] == [item.uid for item in items if not item.cluster]
    assert len(judge.asked) == len(set(judge.asked))

    settled = {item.text for item in items if item.cluster}
    for (a, in_a), (b, in_b) in combinations(zip(items, placed, strict=True), 2):
        if in_a == in_b and a.text != b.text and not {a.text, b.text} <= settled:
            assert scores["".join(sorted(a.text + b.text))] > 0

    cluster_of = {item.uid: cluster for item, cluster in zip(items, placed, strict=True)}
    assert all(cluster_of[m.matched] == m.cluster for m in merges)

    renamed = [replace(item, uid=f"v{-n}") for n, item in enumerate(items)]
    turned = [Pair(p.type, p.right, p.left, p.similarity) for p in candidates]
    random.Random(seed).shuffle(turned)
    assert clusters(renamed, merge(renamed, turned, judge)) == placed


def test_a_long_chain_of_accepted_pairs_costs_few_further_verdicts():
    texts = [f"{n:04}" for n in range(2000)]
    judge = TableJudge(default=0.9)
    merge(steps(*texts), near(*pairwise(texts)), judge)
    assert len(judge.asked) < 30 * len(texts)
