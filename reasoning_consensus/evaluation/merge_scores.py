"""How a merge compares with the labels, and what it cost."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from math import comb
from statistics import fmean

from pydantic import BaseModel

from reasoning_consensus.evaluation.labelled import Labelled
from reasoning_consensus.merging.placement import Merge
from reasoning_consensus.records.recipes import Strategy


@dataclass
class Outcome:
    """One question, merged once. Its pairs are of non-Conclusion steps from different traces."""

    merged: int = 0
    labelled: int = 0
    right: int = 0
    requests: int = 0
    prompt_tokens: int = 0
    most_steps: int = 0
    unreadable: int = 0

    def count_pairs(self, question: Labelled, merges: Sequence[Merge]) -> None:
        clusters = {merge.uid: merge.cluster for merge in merges}
        steps = [item for item in question.items if item.type != "Conclusion"]

        def pairs(key: Callable[[str], Hashable]) -> int:
            together = Counter(key(step.uid) for step in steps).values()
            in_one_trace = Counter((key(step.uid), step.trace) for step in steps).values()
            return sum(comb(n, 2) for n in together) - sum(comb(n, 2) for n in in_one_trace)

        self.merged = pairs(lambda uid: clusters[uid])
        self.labelled = pairs(lambda uid: question.labels[uid])
        self.right = pairs(lambda uid: (clusters[uid], question.labels[uid]))


class Scores(BaseModel):
    questions: int
    f1: float
    precision: float
    recall: float
    requests_per_question: float
    prompt_tokens_per_question: float
    max_steps_per_request: int
    unreadable: int


class FileScores(Scores):
    file: str


class MergeReport(Scores):
    judge: str
    strategy: Strategy | None  # the built-in judge has none
    noise: float
    seeds: int
    embedder: str
    min_similarity: float
    files: list[FileScores]


def pooled(questions: Sequence[Sequence[Outcome]]) -> Scores:
    """Each question has an outcome for each seed. Pairs pool within a seed, and seeds average."""
    runs = [
        (sum(o.right for o in run), sum(o.merged for o in run), sum(o.labelled for o in run))
        for run in zip(*questions, strict=True)
    ]
    outcomes = [outcome for question in questions for outcome in question]
    return Scores(
        questions=len(questions),
        f1=fmean(_share(2 * right, merged + labelled) for right, merged, labelled in runs),
        precision=fmean(_share(right, merged) for right, merged, _ in runs),
        recall=fmean(_share(right, labelled) for right, _, labelled in runs),
        requests_per_question=fmean(o.requests for o in outcomes),
        prompt_tokens_per_question=fmean(o.prompt_tokens for o in outcomes),
        max_steps_per_request=max(o.most_steps for o in outcomes),
        unreadable=sum(o.unreadable for o in outcomes),
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 1.0  # of no pairs, none is wrong
