"""A question's recipe, and its panel's samples: those stored, and those that failed for good."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from reasoning_consensus.records.evidence import Missing, Trace, trace_id
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Recipe, owed
from reasoning_consensus.records.results import Status
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import Locked
from reasoning_consensus.store.traces import (
    add_traces,
    erased_samples,
    missing_from,
    missing_properties,
    question_from,
    recipe_properties,
    saved_properties,
)


class Standing(NamedTuple):
    recipe: Recipe
    status: Status
    embedded: bool  # its embedder can then no longer change
    erased: frozenset[tuple[str, int]]  # samples
    queued: bool  # for workers
    in_hand: bool  # a run or a worker has signed it, and has not left it


def read_standing(tx: Transaction, uid: str) -> Standing | None:
    for recipe, status, embedded, erased, *attended in tx.run("read_recipe", uid=uid):
        return Standing(recipe_from(recipe), status, embedded, erased_samples(erased), *attended)
    return None


def set_recipe(tx: Transaction, uid: str, recipe: Recipe) -> None:
    tx.run("update_question", uid=uid, properties=recipe_properties(recipe), causes=[])


def recipe_from(stored: Mapping[str, Any]) -> Recipe:
    fields = {name: value for name, value in stored.items() if not name.startswith("panel_")}
    return Recipe(**fields, panel=panel_from(stored))


def panel_from(stored: Mapping[str, Any]) -> dict[str, int]:
    return dict(zip(stored["panel_models"] or (), stored["panel_samples"] or (), strict=True))


class StoredSamples(NamedTuple):
    question: Question
    trace_ids: set[str]
    taken: set[tuple[str, int | None]]  # each trace's model and sample number, deleted ones too
    missing: tuple[Missing, ...]
    panel: dict[str, int]
    min_traces: int | None  # if it is sampled only until it is settled
    partial: bool  # its latest result

    @property
    def owed(self) -> dict[str, list[int]]:
        return owed(self.panel, self.taken, {entry.model for entry in self.missing})


def read_samples(tx: Transaction, uid: str) -> StoredSamples | None:
    for stored, traces in tx.run("read_samples", uid=uid):
        return StoredSamples(
            question_from(stored),
            trace_ids={id for id, _, _ in traces},
            taken={(model, sample) for _, model, sample in traces} | erased_samples(stored),
            missing=missing_from(stored),
            panel=panel_from(stored),
            min_traces=stored["min_traces"],
            partial=bool(stored["partial"]),
        )
    return None


def add_samples(tx: Transaction, uid: str, state: Locked, traces: Sequence[Trace]) -> None:
    """Each gets its id here, under the lock. One that another runner has stored is passed over."""
    stored = read_samples(tx, uid)
    assert stored
    first, new = len(stored.trace_ids), []
    for trace in traces:
        if trace.sampling and (trace.model, trace.sampling.sample) not in stored.taken:
            ids = (trace_id(stored.question, trace.model, trace.text, copy) for copy in count())
            new.append(replace(trace, id=next(id for id in ids if id not in stored.trace_ids)))
            stored.trace_ids.add(new[-1].id)
    add_traces(tx, uid, new, first)
    if "traces sampled" not in state.causes:
        tx.run("update_question", uid=uid, properties={}, causes=["traces sampled"])


def set_unsampled(
    tx: Transaction, uid: str, models: Sequence[str], saved: Mapping[str, int]
) -> None:
    properties = {"unsampled": models, **saved_properties(saved)}
    tx.run("update_question", uid=uid, properties=properties, causes=[])


def order_samples(tx: Transaction, uid: str) -> None:
    tx.run("order_samples", uid=uid)


def add_missing(tx: Transaction, uid: str, missing: Sequence[Missing]) -> None:
    stored = read_samples(tx, uid)
    assert stored
    by_model = {entry.model: entry for entry in (*stored.missing, *missing)}
    properties = missing_properties([by_model[model] for model in sorted(by_model)])
    causes = [] if stored.missing else ["samples failed"]
    tx.run("update_question", uid=uid, properties=properties, causes=causes)
