"""A change to one question, worked out before it is made, so that a dry run can price it."""

from dataclasses import dataclass
from functools import cached_property

from reasoning_consensus.ingest.recipes import owed, workers
from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.recipes import Recipe
from reasoning_consensus.store import evidence as store
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import advance
from reasoning_consensus.store.log import append_entries
from reasoning_consensus.store.recipes import Standing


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
        return owed({m: n for m, n in self.recipe.panel.items() if m not in given_up}, self._taken)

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
    def is_outdated(self) -> bool:
        """It is left as it is, though the settings name another extractor or judge."""
        stored = self.standing.recipe if self.standing else self.recipe
        return not self.has_work and workers(stored) != workers(self.recipe)

    def apply(self, tx: Transaction) -> None:
        """The caller has held the question's lock since it made the plan."""
        if not self.changes_store:
            return
        uid = self.after.question.uid
        pairs = zip(self.before.traces, self.after.traces, strict=False)
        changed = [(old, new) for old, new in pairs if old != new]
        redone = [new for old, new in changed if _needs_redoing(old, new)]
        store.update_question(tx, self.after, self.causes, self.recipe)
        store.add_traces(tx, uid, self.added, first=len(self.before.traces))
        if changed:
            store.update_traces(tx, uid, [new for _, new in changed], redo={t.id for t in redone})
        store.add_extractions(tx, uid, [*self.added, *redone])
        append_entries(tx, uid, self.after.log[len(self.before.log) :])
        advance(tx, uid)


def _needs_redoing(old: Trace, new: Trace) -> bool:
    return (old.verdict_key, old.extraction) != (new.verdict_key, new.extraction)
