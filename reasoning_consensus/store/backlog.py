"""What is pending, who works on it, and how long that will take."""

from collections import Counter, defaultdict
from typing import get_args

from reasoning_consensus.records.recipes import BUILTIN, Stage
from reasoning_consensus.records.reports import Backlog, RunnerStatus
from reasoning_consensus.store.attendance import offer
from reasoning_consensus.store.database import Database, Transaction


def backlog(db: Database) -> Backlog:
    return db.read(_read)


def _read(tx: Transaction) -> Backlog:
    runners = [row["runner"] for row in tx.run("living_runners")]
    rates: dict[Stage, float] = defaultdict(float)
    for runner in runners:
        if runner["busy"]:
            for stage, rate in zip(runner["stages"], runner["per_minute"], strict=True):
                rates[stage] += rate

    offers = {name for runner in runners for name in runner["offers"]}
    counts: Counter[str] = Counter()
    work: dict[Stage, float] = defaultdict(float)
    ahead: dict[Stage, float] = defaultdict(float)
    lacking, delays = set(), set()
    for stage, models, questions, queued, budgeted, share, error in tx.run("count_pending"):
        counts.update(queued=queued, budgeted=budgeted)
        work[stage] += share
        ahead[stage] += questions
        lacking |= {m for m in models if queued and m != BUILTIN and offer(stage, m) not in offers}
        delays |= {error} - {None}

    minutes, to_come = [], 0.0
    for stage in get_args(Stage):
        if (left := to_come + work[stage]) and rates.get(stage):
            minutes.append(left / rates[stage])
        to_come += ahead[stage]
    return Backlog(
        **counts,
        runners=[RunnerStatus.model_validate(runner) for runner in runners],
        lacking_models=sorted(lacking),
        delays=sorted(delays),
        per_minute={stage: round(rates[stage], 2) for stage in get_args(Stage) if stage in rates},
        seconds_left=round(60 * sum(minutes)) if minutes else None,
    )
