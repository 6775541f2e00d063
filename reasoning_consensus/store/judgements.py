"""Every verdict of an LLM judge, kept so that nothing is asked twice."""

from collections.abc import Sequence
from typing import NamedTuple

from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.judgements import Comparison, Judgement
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
    return {key: Judgement(parts and tuple(parts), error) for key, parts, error in rows}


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
            "error": judgement.error,
        }
        for comparison, judgement, seed in judged
    ]
    tx.run("add_judgements", uid=question_uid, judgements=rows)


def count_unreadable(tx: Transaction, question_uid: str, model: str) -> int:
    return int(tx.run("count_unreadable_judgements", uid=question_uid, model=model)[0][0])


def delete_unreadable(tx: Transaction, question_uid: str, model: str) -> None:
    tx.run("delete_unreadable_judgements", uid=question_uid, model=model)
