"""How far a run's questions have come, for whoever shows its progress."""

import math
from collections.abc import Iterable, Sequence

from reasoning_consensus.records.recipes import STAGE_ORDER, Stage
from reasoning_consensus.records.reports import Progress
from reasoning_consensus.store.work import Pending


class Tally:
    """A question's place counts the stages behind it, in fractions where models take turns."""

    def __init__(self, uids: Iterable[str], progress: Progress | None) -> None:
        self._places = dict.fromkeys(uids, 0.0)
        self._progress = progress
        self._passed = [0.0] * len(STAGE_ORDER)
        self._shown: dict[Stage, int | None] = {}  # the stages that have begun

    def begin(self, stage: Stage) -> None:
        self._shown.setdefault(stage, None)
        self._show()

    def add(self, uid: str, stage: Stage, share: float) -> None:
        """That share of the stage has been done for the question."""
        start = STAGE_ORDER.index(stage)
        self._move(uid, min(max(self._places.get(uid, 0), start) + share, start + 1))
        self._show()

    def find(self, uids: Iterable[str], pending: Sequence[Pending]) -> None:
        """Of these questions, the store has only those pending, whoever did the work."""
        places = {work.uid: STAGE_ORDER.index(work.stage) for work in pending}
        for uid in uids:
            self._move(uid, places.get(uid, len(STAGE_ORDER)))
        self._show()

    def _move(self, uid: str, place: float) -> None:
        if place > (before := self._places.get(uid, math.inf)):
            self._places[uid] = place
            for stage in range(int(before), math.ceil(place)):
                self._passed[stage] += min(place, stage + 1) - max(before, stage)

    def _show(self) -> None:
        for stage, shown in self._shown.items():
            passed = int(self._passed[STAGE_ORDER.index(stage)] + 1e-6)  # thirds add up inexactly
            if self._progress and passed != shown:
                self._shown[stage] = passed
                self._progress(stage, passed, len(self._places))
