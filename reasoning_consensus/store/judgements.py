"""Every reply of an LLM judge, on steps or on proofs, kept so that nothing is asked twice."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_consensus.records.evidence import Comparison, Judgement
from reasoning_consensus.records.ids import uid
from reasoning_consensus.store.database import Transaction


class Judged(NamedTuple):
    comparison: Comparison
    judgement: Judgement
    seed: int


def judgement_uid(question_uid: str, judge: str, comparison: Comparison) -> str:
    return uid("j", question_uid, judge, comparison)


def read_judgements(tx: Transaction, question_uid: str, judge: str) -> dict[str, Judgement]:
    """By uid."""
    rows = tx.run("read_judgements", uid=question_uid, judge=judge)
    return {
        key: Judgement(
            parts and tuple(parts), error, tuple(zip(ends[::2], ends[1::2], strict=True))
        )
        for key, parts, error, ends in rows
    }


def add_judgements(
    tx: Transaction, question_uid: str, model: str, judge: str, judged: Sequence[Judged]
) -> None:
    """`judge` names the model with its prompt's version."""
    rows = [
        {
            "uid": judgement_uid(question_uid, judge, comparison),
            "name": f"{len(comparison.steps)} steps",
            "model": model,
            "judge": judge,
            "seed": seed,
            "strategy": comparison.strategy,
            "texts": [step.text for step in comparison.steps],
            "types": [step.type for step in comparison.steps],
            "parts": judgement.parts,
            "contradictions": [place for pair in judgement.contradictions for place in pair],
            "error": judgement.error,
        }
        for comparison, judgement, seed in judged
    ]
    tx.run("add_judgements", uid=question_uid, judgements=rows)


def count_unreadable(tx: Transaction, question_uid: str, model: str) -> int:
    return int(tx.run("count_unreadable_judgements", uid=question_uid, model=model)[0][0])


def delete_unreadable(tx: Transaction, question_uid: str, model: str) -> None:
    tx.run("delete_unreadable_judgements", uid=question_uid, model=model)


class Assessment(NamedTuple):
    ranking: tuple[int, ...] | None  # the places in which proofs were shown, from 0, the best first
    error: str | None = None  # why there is no ranking


class Assessed(NamedTuple):
    uid: str
    proofs: Sequence[str]  # as shown
    seed: int
    assessment: Assessment


def read_assessments(tx: Transaction, question_uid: str, judge: str) -> dict[str, Assessment]:
    """By uid."""
    rows = tx.run("read_assessments", uid=question_uid, judge=judge)
    return {key: Assessment(ranking and tuple(ranking), error) for key, ranking, error in rows}


def add_assessments(
    tx: Transaction, question_uid: str, model: str, judge: str, assessed: Sequence[Assessed]
) -> None:
    """The caller holds the question's lock. `judge` names the model with its prompt's version."""
    rows = [
        {
            "uid": uid,
            "name": f"{len(proofs)} proofs",
            "model": model,
            "judge": judge,
            "seed": seed,
            "proofs": list(proofs),
            **assessment._asdict(),
        }
        for uid, proofs, seed, assessment in assessed
    ]
    tx.run("add_assessments", uid=question_uid, assessments=rows)
