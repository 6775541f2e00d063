"""What tasks report as they go. A task's result would be lost with its process."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from reasoning_consensus.records.recipes import Cost


@dataclass
class News:
    costs: list[Cost] = field(default_factory=list)
    traces: int = 0
    done: int = 0
    passed_over: int = 0
    messages: list[tuple[int, str]] = field(default_factory=list)  # each with its log level


class Meter:
    """A Ray actor, for all the runs of one process."""

    def __init__(self) -> None:
        self._news: dict[str, News] = defaultdict(News)
        self._spent: Counter[str] = Counter()

    def note(self, run: str, news: News) -> None:
        held = self._news[run]
        for name, value in vars(news).items():
            setattr(held, name, getattr(held, name) + value)
        self._spent[run] += sum(cost.tokens for cost in news.costs)

    def spent(self, run: str) -> int:
        return self._spent[run]

    def take(self, run: str) -> News:
        return self._news.pop(run, News())

    def forget(self, run: str) -> None:
        self._news.pop(run, None)
        self._spent.pop(run, None)
