"""A change to one question, worked out and checked before it is made, so a dry run can price it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from reasoning_consensus.config import Settings
from reasoning_consensus.config.models import JudgeModel, Model
from reasoning_consensus.errors import FieldError
from reasoning_consensus.formats.file_format import MAX_CHARACTERS, too_many
from reasoning_consensus.records.evidence import POSITION, Evidence, Trace
from reasoning_consensus.records.recipes import BUILTIN, MAX_TRACES, Recipe, owed
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.scoring.graph import ANSWER_PREFIX
from reasoning_consensus.scoring.settling import can_settle
from reasoning_consensus.store.audit_entries import append_entries
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.panels import Standing
from reasoning_consensus.store.payers import open_payer
from reasoning_consensus.store.traces import (
    add_extractions,
    add_traces,
    update_question,
    update_traces,
)
from reasoning_consensus.store.work import advance
from reasoning_consensus.verdicts.answers import may_agree, with_keys

# A question is written in one transaction and exported as one line, so its size has limits.
# Twenty traces of 30,000 words have about 40,000 steps.
MAX_QUESTION_STEPS = 50_000


@dataclass(frozen=True)
class Plan:
    before: Evidence
    after: Evidence  # its traces start with those of `before`, in their order
    recipe: Recipe
    standing: Standing | None  # None for a new question
    causes: list[str]  # for the next revision
    left_calibration: bool = False  # the line carried one, which its collection did not take

    @property
    def added(self) -> tuple[Trace, ...]:
        return self.after.traces[len(self.before.traces) :]

    @cached_property
    def owed(self) -> dict[str, list[int]]:
        given_up = {entry.model for entry in self.after.missing or ()}
        return owed(self.recipe.panel, self._taken, given_up | {*(self.after.saved or ())})

    @property
    def cannot_stop_early(self) -> bool:
        return bool(self.owed and self.recipe.min_traces and not can_settle(self.after))

    @property
    def dropped(self) -> set[str]:
        """The models that were yet to be sampled, and are no longer in the panel."""
        if not self.standing or self.standing.status != "pending":
            return set()
        return owed(self.standing.recipe.panel, self._taken).keys() - self.recipe.panel.keys()

    @property
    def _taken(self) -> set[tuple[str, int]]:
        taken = {(t.model, t.sampling.sample) for t in self.after.traces if t.sampling}
        return taken | (self.standing.erased if self.standing else set())

    @cached_property
    def changes_store(self) -> bool:
        """A question that is done takes another recipe only together with new work."""
        if not self.standing or self.standing.status == "failed" or self.before != self.after:
            return True
        if self.standing.status == "done":
            return bool(self.owed or self.causes)
        return self.recipe != self.standing.recipe or bool(self.causes)

    @property
    def has_work(self) -> bool:
        return self.changes_store or not self.standing or self.standing.status != "done"

    @property
    def asks_model(self) -> bool:
        is_paid = {self.recipe.extractor, self.recipe.judge} != {BUILTIN}
        return self.has_work and bool(self.owed or is_paid)

    def charged(self, payer: Payer | None, budget: str | None = None) -> "Plan":
        """Whoever only joins work that is under way leaves it on its first payer's terms."""
        name, limit = payer or (None, None)
        if self.standing and self.standing.status == "pending":
            old = self.standing.recipe
            is_same = (old.panel, old.min_traces) == (self.recipe.panel, self.recipe.min_traces)
            if old.payer != name and is_same and not self.added:
                name, limit, budget = old.payer, old.payer_limit, old.budget
        recipe = replace(self.recipe, budget=budget, payer=name, payer_limit=limit)
        return self if recipe == self.recipe else replace(self, recipe=recipe)

    @property
    def is_outdated(self) -> bool:
        """It is left as it is, though the settings name another extractor or judge."""
        stored = self.standing.recipe if self.standing else self.recipe
        return not self.has_work and workers(stored) != workers(self.recipe)

    def apply(self, tx: Transaction) -> None:
        """The caller has held the question's lock since it made the plan."""
        if not self.changes_store:
            return
        uid = self.after.question.uid
        if (payer := Payer.of(self.recipe)) and self.asks_model:
            open_payer(tx, payer)
        pairs = zip(self.before.traces, self.after.traces, strict=False)
        changed = [(old, new) for old, new in pairs if old != new]
        redone = [new for old, new in changed if _needs_redoing(old, new)]
        update_question(tx, self.after, self.causes, self.recipe, [*self.owed])
        add_traces(tx, uid, self.added, first=len(self.before.traces))
        if changed:
            update_traces(tx, uid, [new for _, new in changed], redo={t.id for t in redone})
        add_extractions(tx, uid, [*self.added, *redone])
        append_entries(tx, uid, self.after.log[len(self.before.log) :])
        advance(tx, uid)


def _needs_redoing(old: Trace, new: Trace) -> bool:
    return (old.verdict_key, old.extraction) != (new.verdict_key, new.extraction)


def recipe_for(settings: Settings, standing: Standing | None) -> Recipe:
    """The extractor and the judge that the settings name, or else those that it has.

    Until it has vectors, a mistyped embedder can be put right too. The threshold goes with the
    embedder and the judge, and changes only when one of them may.
    """
    blank = Recipe(extractor=BUILTIN, judge=BUILTIN, embedder="", min_similarity=0)
    old = standing.recipe if standing else blank
    is_embedded = standing and standing.embedded
    is_named = settings.extractor or settings.judge
    new = replace(
        old,
        extractor=_name(settings.extractor) or old.extractor,
        judge=_name(settings.judge) or old.judge,
        strategy=settings.judge.strategy
        if isinstance(settings.judge, JudgeModel)
        else old.strategy,
        embedder=old.embedder if is_embedded else settings.embedder,
        across_types=old.across_types if is_embedded and not is_named else settings.across_types,
        budget=None,
        payer=None,
        payer_limit=None,
    )
    if is_embedded and (new.judge, new.strategy) == (old.judge, old.strategy):
        return new
    strategy = None if new.judge == BUILTIN else new.strategy
    return replace(new, min_similarity=settings.threshold(strategy))


def panel_for(settings: Settings, stored: Evidence, submitted: Evidence) -> dict[str, int]:
    """The samples that a line asks for: none, if it has traces.

    The weak local model stands in for a panel, but not where the line says that it has no traces
    yet, and never beside another model's traces.
    """
    local = settings.local
    if submitted.traces:
        return {}
    if settings.generators:
        return {generator.label: generator.samples for generator in settings.generators}
    alone = all(trace.model == local.label for trace in stored.traces)
    return {local.label: local.samples} if alone and not submitted.traces_given else {}


def joined(*panels: Mapping[str, int]) -> dict[str, int]:
    """What they would give one after another."""
    return {name: max(p.get(name, 0) for p in panels) for panel in panels for name in panel}


def workers(recipe: Recipe) -> tuple[str, ...]:
    """What `redo` could change."""
    return recipe.extractor, recipe.judge, recipe.strategy


def _name(model: Model | str | None) -> str | None:
    return model.label if isinstance(model, Model) else model


def check_size(traces: Sequence[Trace], to_sample: int = 0) -> None:
    for unit, size, limit in (
        ("traces", len(traces) + to_sample, MAX_TRACES),
        ("characters", sum(len(trace.text) for trace in traces), MAX_CHARACTERS),
        ("steps", sum(len(trace.dag.nodes) for trace in traces if trace.dag), MAX_QUESTION_STEPS),
    ):
        if size > limit:
            raise FieldError("traces", too_many(limit, unit))


def check_choices(choices: Sequence[str]) -> None:
    """Before sampling. Recorded traces have voted on the choices as they are."""
    for choice, copies in Counter(choice.strip() for choice in choices).items():
        if not choice:
            raise FieldError("choices", "a choice is blank; write it, or leave it out")
        if copies > 1:
            raise FieldError(
                "choices", f"{choice[:80]!r} is listed twice, which would split its votes; drop one"
            )


def check_clusters(evidence: Evidence) -> None:
    """A cluster holds the Conclusions of one answer, or no Conclusion."""
    answer_of: dict[str, str | None] = {}
    for trace in with_keys(evidence).traces:
        for step in trace.dag.nodes if trace.dag and trace.verdict_key else ():
            if not step.cluster:
                continue
            where = f"step {step.id!r} of a trace by {trace.model!r} has the cluster"
            if step.cluster.startswith(ANSWER_PREFIX):
                raise FieldError("traces", f"{where} {step.cluster!r}, an answer's id; rename it")
            key = POSITION if evidence.question.open_ended else trace.verdict_key
            answer = key if step.type == "Conclusion" else None
            first = answer_of.setdefault(step.cluster, answer)
            # Answers that a late trace or a new release parts are regrouped when they are scored.
            if first != answer and not (first and answer and may_agree(first, answer)):
                raise FieldError(
                    "traces",
                    f"{where} {step.cluster!r}, which joins a Conclusion with another answer's "
                    "or with another type of step; change the cluster, or drop that trace's dag",
                )
