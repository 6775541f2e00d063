"""Change what is stored, with no language model."""

from typing import TYPE_CHECKING, get_args

from reasoning_consensus.audit.acts import who
from reasoning_consensus.errors import InputError
from reasoning_consensus.facade.arguments import require_one_of
from reasoning_consensus.facade.connection import Connected
from reasoning_consensus.records.reports import Checked, Progress, Reembedded
from reasoning_consensus.records.results import QuestionResult
from reasoning_consensus.records.weightings import (
    DEFAULT_SEED,
    DEFAULT_SIZE,
    Calibrated,
    Rescored,
    Rule,
)
from reasoning_consensus.store import catalog

if TYPE_CHECKING:
    from reasoning_consensus.audit.auditor import Auditor


class Curating(Connected):
    @property
    def audit(self) -> "Auditor":
        """Overrides, reviews, their log, and explanations of weights."""
        from reasoning_consensus.audit.auditor import Auditor

        return Auditor(self._db)

    def calibrate(
        self, collection: str, *, size: int = DEFAULT_SIZE, seed: int = DEFAULT_SEED
    ) -> Calibrated:
        """Learn and store the models' votes and a confidence, from `size` of the collection's gold
        answers. `rescore` applies them."""
        from reasoning_consensus.upkeep.reweigh import calibrate

        return calibrate(self._db, collection, size, seed)

    def rescore(
        self,
        *ids: str,
        collection: str | None = None,
        weighting: str | None = None,
        rule: Rule | None = None,
        progress: Progress | None = None,
    ) -> Rescored:
        """Derive the named questions' results again, or else all, with no model call.

        Unless a `weighting` is named, a whole collection gets its latest calibration, and other
        questions keep their own. A collection's later questions then get the same.
        """
        from reasoning_consensus.upkeep.reweigh import choose, rescore_all

        if rule is not None:
            require_one_of("rule", rule, get_args(Rule))
        uids = [*self._select(ids, collection)]
        chosen = self._db.write(lambda tx: choose(tx, collection, weighting, rule, whole=not ids))
        return rescore_all(self._db, uids, chosen, rule, progress)

    def delete(
        self,
        *ids: str,
        collection: str | None = None,
        reviewed: bool = False,
        by: str | None = None,
    ) -> int:
        """Erase the named questions, or else the whole collection, and return how many.

        None goes if one has been reviewed, unless `reviewed` is set. An audit log stays without
        its text, and records the deletion under the name `by`, or the local user's.
        """
        if not ids and collection is None:
            raise InputError("Name the questions to delete, or a collection.")
        return catalog.delete(self._db, [*self._select(ids, collection)], reviewed, who(by))

    def delete_trace(
        self,
        id: str,
        trace: str,
        *,
        collection: str | None = None,
        reviewed: bool = False,
        by: str | None = None,
    ) -> QuestionResult:
        """Erase one trace of a question, with the revisions and verdicts that quote it, and return
        the result without it. The other arguments are those of `delete`."""
        from reasoning_consensus.upkeep.erase import erase_trace

        uid, name = catalog.find(self._db, id, collection), who(by)
        return self._db.write(lambda tx: erase_trace(uid, trace, reviewed, name, tx))

    def reembed(
        self, *ids: str, collection: str | None = None, progress: Progress | None = None
    ) -> Reembedded:
        """Give the named questions, or else all, vectors of the configured embedder in place of
        their own. No result changes. Run again, it does only what is left."""
        from reasoning_consensus.upkeep.reembed import reembed

        return reembed(self._db, self._settings, [*self._select(ids, collection)], progress)

    def check(
        self,
        *ids: str,
        collection: str | None = None,
        rebuild: bool = False,
        progress: Progress | None = None,
    ) -> Checked:
        """Verify the named questions, or else a collection, or else the whole store. With
        `rebuild`, what is wrong and can be derived from the evidence is derived again."""
        from reasoning_consensus.upkeep.check import check

        return check(self._db, self._named(ids, collection), collection, rebuild, progress)
