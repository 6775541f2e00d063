"""Stop a run whose model keeps replying, and whose replies are all of no use."""

from collections import defaultdict

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.client import STRIKES
from reasoning_consensus.llm.ledger import Ledger, Tab

LONGEST = 20  # a model that fails half of the time does so this often in a row once in a million


class Streaks:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._questions: dict[tuple[str, str], list[str]] = defaultdict(list)

    def note(self, tab: Tab, model: str, fault: str | None) -> None:
        """Faults are stored with their questions, so a resumed run always gets further."""
        questions = self._questions[tab.stage, model]
        if not fault:
            questions.clear()
            return
        questions.append(tab.question)
        if len(questions) >= LONGEST and len(set(questions)) >= STRIKES:
            self._ledger.halt(
                ServiceError(
                    f"{model} has failed to {tab.stage} {len(questions)} times in a row ({fault}). "
                    "Check its `max_tokens` and `consensus doctor`, or use a stronger model."
                )
            )
