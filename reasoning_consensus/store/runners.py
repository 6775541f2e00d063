"""The runners that are alive, which of them have a question in hand, and how their work goes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reasoning_consensus.records.recipes import BUILTIN, STAGE_ORDER, Stage
from reasoning_consensus.records.status import Backlog, RunnerStatus
from reasoning_consensus.store.database import Database, Transaction

_HANDED_AT_ONCE = 5_000


class Attendant(NamedTuple):
    run: str | None  # None stands for all workers
    budgeted: bool = False  # what it leaves is not for workers to spend on


WORKERS = Attendant(None)


def offer(stage: Stage, model: str) -> str:
    """A model in a role, as runners announce it and as queued_work.cypher spells it."""
    return f"{stage} {model}"


def sign(tx: Transaction, uid: str, attendant: Attendant) -> None:
    """The caller holds the question's lock."""
    tx.run("sign_question", uid=uid, **attendant._asdict())


def is_under_way(tx: Transaction, uid: str) -> bool:
    """It is pending, and somebody sees it through."""
    return any(row["found"] for row in tx.run("is_under_way", uid=uid))


def others_offers(
    tx: Transaction, uids: Sequence[str], attendant: Attendant
) -> dict[str, list[str]]:
    """The models that other living runners will bring to each question."""
    return dict(map(tuple, tx.run("attended_by_others", uids=uids, **attendant._asdict())))


def announce(db: Database, uid: str, properties: Mapping[str, object], seconds: float) -> list[str]:
    """Returns the runners that have died."""
    [[dead]] = db.execute("announce_runner", uid=uid, properties=properties, seconds=seconds)
    return list(dead)


def unsign(db: Database, runner: str) -> None:
    """The runner no longer has its pending questions in hand, so the workers get them."""
    while db.execute("hand_over", run=runner, limit=_HANDED_AT_ONCE)[0]["questions"]:
        pass


def retire(db: Database, uid: str) -> None:
    unsign(db, uid)
    db.execute("delete_runner", uid=uid)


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
    for stage in STAGE_ORDER:
        if (left := to_come + work[stage]) and rates.get(stage):
            minutes.append(left / rates[stage])
        to_come += ahead[stage]
    return Backlog(
        **counts,
        runners=[RunnerStatus.model_validate(runner) for runner in runners],
        lacking_models=sorted(lacking),
        delays=sorted(delays),
        per_minute={stage: round(rates[stage], 2) for stage in STAGE_ORDER if stage in rates},
        seconds_left=round(60 * sum(minutes)) if minutes else None,
    )
