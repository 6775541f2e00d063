"""Time two things in turns, so that a machine's moods fall on both."""

import time
from collections.abc import Callable
from statistics import median

Clock = Callable[[], float]


def seconds(work: Callable[[], object], clock: Clock = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def medians(
    *works: Callable[[], object], rounds: int, warm_up: int = 1, clock: Clock = time.perf_counter
) -> list[float]:
    times = [[seconds(work, clock) for work in works] for _ in range(warm_up + rounds)]
    return [median(column) for column in zip(*times[warm_up:], strict=True)]
