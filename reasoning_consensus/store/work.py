"""Pending work, the runners that share it under leases, and what it has cost."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from uuid import uuid4

from neo4j import Record

from reasoning_consensus.records.evidence import Missing
from reasoning_consensus.records.ids import uid
from reasoning_consensus.records.recipes import BUILTIN, STAGE_ORDER, Cost, Recipe, Stage, summed
from reasoning_consensus.records.results import Status
from reasoning_consensus.records.status import Backlog, Failure, RunnerStatus
from reasoning_consensus.store.database import Database, Transaction
from reasoning_consensus.store.locking import Locked, lock
from reasoning_consensus.store.panels import recipe_from
from reasoning_consensus.store.revisions import record_change
from reasoning_consensus.store.traces import caption, missing_from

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


def retire(db: Database, uid: str) -> None:
    """Forget a runner, once the workers have what it left."""
    while db.execute("hand_over", run=uid, limit=_HANDED_AT_ONCE)[0]["questions"]:
        pass
    db.execute("delete_runner", uid=uid)


class Pending(NamedTuple):
    uid: str
    stage: Stage
    leased: bool
    queued: bool  # for workers
    deaths: int  # of the runners that held it, since it last got further
    models: list[str]  # that the stage still needs


class WorkOutcome(NamedTuple):
    uid: str
    status: Status
    failure: Failure | None
    discards: Counter[str]
    missing: tuple[Missing, ...]
    unreadable: int  # judgements


def pending_work(db: Database, uids: Sequence[str]) -> Iterator[Pending]:
    return db.fetch_each(Pending._make, "pending_work", uids)


def outcomes(db: Database, uids: Sequence[str]) -> Iterator[WorkOutcome]:
    return db.fetch_each(_outcome, "work_outcomes", uids)


def _outcome(row: Record) -> WorkOutcome:
    uid, question, discards, unreadable = row
    failure = Failure.model_validate(question) if question["status"] == "failed" else None
    return WorkOutcome(
        uid, question["status"], failure, Counter(discards), missing_from(question), unreadable
    )


def record_failure(db: Database, uid: str, stage: Stage, error: str, max_attempts: int) -> None:
    def record(tx: Transaction) -> None:
        if tx.run("record_failure", uid=uid, stage=stage, error=error, max_attempts=max_attempts):
            record_change(tx, uid, "failed", f"at {stage}")

    db.write(record)


def to_retry(db: Database, uids: Sequence[str]) -> list[str]:
    return list(db.fetch_each(lambda row: row["uid"], "to_retry", uids))


class Queue(NamedTuple):
    """The queued questions that one worker's models can take further."""

    worker: str
    offers: Sequence[str]
    asks_model: bool  # those that may still ask a language model, or else those that will not
    limit: int

    def take(self, db: Database) -> list[str]:
        """The oldest of them that are free."""
        rows = db.fetch("queued_work", builtin=BUILTIN, **self._asdict())
        uids = [row["uid"] for row in rows if row["uid"]]  # or it is being deleted
        if uids and self.asks_model:
            db.execute("take_up", uids=sorted(uids), worker=self.worker)
        return uids


def count_queued(db: Database) -> int:
    return int(db.fetch("count_queued")[0]["queued"])


def record_delay(db: Database, uids: Iterable[str], error: str, seconds: float) -> None:
    db.execute("record_delay", uids=sorted(uids), error=error, seconds=seconds)


class Leases:
    """One sweep's leases. They only save effort: the question's lock keeps the data right.

    Neo4j's clock times them, so the runners' clocks need not agree. Questions are locked in the
    order of their uids, so runners do not deadlock.
    """

    def __init__(self, db: Database, seconds: float) -> None:
        self._db = db
        self._seconds = seconds
        self._owner = uuid4().hex
        self._held: set[str] = set()
        self._finished: set[str] = set()

    def take(self, uids: Sequence[str], stage: Stage) -> dict[str, Recipe]:
        """The recipes of those that still need `stage` and that no other runner holds."""
        self._held.update(uids)
        rows = self._db.execute(
            "take_leases", uids=sorted(uids), stage=stage, owner=self._owner, seconds=self._seconds
        )
        recipes = {uid: recipe_from(recipe) for uid, recipe in rows}
        self._held -= set(uids) - recipes.keys()
        return recipes

    def finish(self, uid: str) -> None:
        """It is given back with the next renewal, which saves a write for each question."""
        self._finished.add(uid)

    def renew(self) -> None:
        """Safe to call from another thread."""
        finished = self._finished & self._held
        self._extend(self._held - finished, self._seconds)
        self._extend(finished, None)
        self._held -= finished

    def release(self) -> None:
        self._extend(self._held.copy(), None)

    def _extend(self, uids: set[str], seconds: float | None) -> None:
        if uids:
            self._db.execute("renew_leases", uids=sorted(uids), owner=self._owner, seconds=seconds)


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


def add_costs(tx: Transaction, question_uid: str, costs: Iterable[Cost]) -> None:
    rows = [
        cost.model_dump()
        | {
            "uid": uid("k", question_uid, cost.stage, cost.model),
            "name": caption(f"{cost.stage}: {cost.model}"),
        }
        for cost in summed(costs)
    ]
    if rows:
        tx.run("add_costs", uid=question_uid, costs=rows)


def spent_on(db: Database, uids: Sequence[str]) -> tuple[list[Cost], int]:
    """What these questions have cost so far, and how many traces were sampled for them."""
    costs: list[Cost] = []
    samples = 0
    for _, own, sampled in db.fetch_each(tuple, "spent_on", uids):
        costs, samples = summed([*costs, *(Cost(**cost) for cost in own)]), samples + sampled
    return costs, samples


def total_costs(db: Database) -> list[Cost]:
    return summed(db.fetch_as(lambda row: Cost(**row), "total_costs"))


def advance(tx: Transaction, uid: str) -> None:
    """Record the next stage, and give a question that had failed a fresh start."""
    if any(row["failed"] for row in tx.run("advance", uid=uid)):
        record_change(tx, uid, "failed", "at sample")


def resume(tx: Transaction, uid: str) -> None:
    """`advance` for a writer that runs no stages, so that any new work goes to the workers."""
    was_under_way = is_under_way(tx, uid)
    advance(tx, uid)
    if not was_under_way:
        sign(tx, uid, WORKERS)


def change(
    db: Database, uid: str, work: Callable[[Transaction, Locked], object], advancing: bool = True
) -> None:
    """Run `work` under the question's lock, unless it is gone. No model call belongs in it."""

    def locked(tx: Transaction) -> None:
        if state := lock(tx, uid):
            work(tx, state)
            if advancing:
                advance(tx, uid)

    db.write(locked)
