"""Take a long run through its stages a few groups at a time, so that the stages overlap.

The embedder, Neo4j, the rules and a model's server then all have work at once, and results come
early. It does not suit a managed model, which must have all its questions while it is loaded.
"""

import math
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from reasoning_consensus.config import Settings
from reasoning_consensus.ingest.work.sweeper import task_group
from reasoning_consensus.records.recipes import Stage
from reasoning_consensus.records.reports import Progress

GROUP = 16  # questions; each stage of a group costs a few transactions besides its questions'
_SPARE_LANES = 3  # for groups at stages that ask no language model

Show = Callable[[Stage, int], None]  # how many of a group's questions have passed a stage


def overlaps(settings: Settings, questions: int) -> bool:
    return questions > GROUP and not (settings.ray or any(m.managed for m in settings.models))


async def overlap(
    uids: Sequence[str],
    work: Callable[[Sequence[str], Show], Awaitable[None]],
    width: int,
    progress: Progress,
) -> None:
    """`width` is how many questions it takes to keep the models' servers full."""
    starts, finished = iter(range(0, len(uids), GROUP)), 0
    under_way: dict[int, Counter[Stage]] = {}
    reached: dict[Stage, None] = {}

    def report(stage: Stage) -> None:
        passed = sum(group[stage] for group in under_way.values())
        progress(stage, finished + passed, len(uids))

    def show(start: int, stage: Stage, passed: int) -> None:
        reached[stage], under_way[start][stage] = None, max(passed, under_way[start][stage])
        report(stage)

    async def lane() -> None:
        nonlocal finished
        for start in starts:
            group, under_way[start] = uids[start : start + GROUP], Counter()
            await work(group, partial(show, start))
            del under_way[start]
            finished += len(group)
            for stage in reached:
                report(stage)

    # Each lane gets as many groups as the next, or the last few would leave the servers half empty.
    groups = math.ceil(len(uids) / GROUP)
    turns = max(1, groups // (width // GROUP + _SPARE_LANES))
    async with task_group() as lanes:
        for _ in range(math.ceil(groups / turns)):
            lanes.create_task(lane())
