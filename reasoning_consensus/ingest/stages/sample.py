"""The sample stage: each trace that the question's panel still owes, or the reason for none."""

import time
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterator, Mapping, Set
from itertools import groupby
from operator import itemgetter
from typing import Any

from reasoning_consensus.config.models import Generator, LocalModel
from reasoning_consensus.formats.file_format import MAX_TEXT
from reasoning_consensus.ingest.intake.comparison import compared
from reasoning_consensus.ingest.roster import unknown
from reasoning_consensus.ingest.stages.job import Job, store_arrivals
from reasoning_consensus.llm.chat import Outage, RequestFailed, estimate_tokens, seed_for
from reasoning_consensus.llm.ledger import Overspent
from reasoning_consensus.llm.sampling import (
    Written,
    read_sample,
    render,
    sample_request,
    usual_template,
    with_verdict,
)
from reasoning_consensus.records.costs import Cost
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.evidence import Missing, Sampling, Trace
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.recipes import Sample, one_by_one
from reasoning_consensus.scoring.settling import samples_due, samples_saved
from reasoning_consensus.store.database import Transaction
from reasoning_consensus.store.locking import Locked
from reasoning_consensus.store.panels import (
    StoredSamples,
    add_missing,
    add_samples,
    order_samples,
    read_samples,
    set_unsampled,
)
from reasoning_consensus.store.runners import WORKERS, offer, others_offers
from reasoning_consensus.store.steps import clear_clusters
from reasoning_consensus.store.traces import read_evidence, update_question, update_traces
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.open_ended import is_evidently_open, with_position


async def sample(job: Job) -> None:
    stored = await job.read(lambda tx: read_samples(tx, job.uid))
    if not stored:
        return
    known = [name for name in stored.owed if job.models.has("sample", name)]
    mine = {name for name in known if job.models.managed_server("sample", name) == job.server}

    async def write(work: Callable[[Transaction, Locked], None]) -> None:
        def settling(tx: Transaction, state: Locked) -> None:
            work(tx, state)
            _close_if_complete(tx, job.uid, state)

        await job.write(settling)

    async def store(batches: list[list[Trace]]) -> None:
        if traces := [trace for batch in batches for trace in batch]:
            if stored.question.open_ended:
                traces = [with_position(trace, stored.question.text) for trace in traces]
            await write(lambda tx, state: add_samples(tx, job.uid, state, traces))
            job.client.ledger.traces += len(traces)

    if not known:
        await write(lambda tx, _: _give_up_unattended(tx, job, stored.owed))
        return
    sampler = _Sampler(job, stored.question)
    if stored.min_traces:
        while due := await job.read(lambda tx: _next_round(tx, job.uid, mine, sampler.asked)):
            await store_arrivals(sampler.calls(due), store)
    else:
        due = [sample for sample in one_by_one(stored.owed) if sample[0] in mine]
        await store_arrivals(sampler.calls(due), store)
    if sampler.missing() or not sampler.asked:
        await write(lambda tx, _: _give_up_failed(tx, job.uid, sampler.missing()))


def _next_round(tx: Transaction, uid: str, mine: Set[str], asked: Set[Sample]) -> list[Sample]:
    """The samples of these models that the answer cannot be settled without. One that was asked
    for and failed still counts as a vote that could go against it."""
    stored, evidence = read_samples(tx, uid), read_evidence(tx, uid)
    if not (stored and evidence):
        return []
    owed = one_by_one(stored.owed)
    askable = {sample for sample in owed if sample[0] in mine} - asked
    owed.sort(key=lambda sample: sample not in askable)
    due = samples_due(evidence, owed, stored.min_traces) if stored.min_traces else owed
    return [sample for sample in due if sample in askable]


def update_owed(tx: Transaction, uid: str) -> StoredSamples | None:
    """Record which models must still be asked. Return the samples if there are none."""
    stored, saved = read_samples(tx, uid), {}
    assert stored
    if stored.min_traces and stored.owed and (evidence := read_evidence(tx, uid)):
        saved = samples_saved(evidence, stored.owed, stored.min_traces)
    unsampled = [] if saved else [*stored.owed]
    set_unsampled(tx, uid, unsampled, saved)
    return None if unsampled else stored


def _give_up_failed(tx: Transaction, uid: str, missing: list[Missing]) -> None:
    """Samples that failed are not missed if the answer is settled without them."""
    if missing and not update_owed(tx, uid):
        add_missing(tx, uid, missing)


def _give_up_unattended(tx: Transaction, job: Job, due: dict[str, list[int]]) -> None:
    """A run waits for no model that nobody has. A worker leaves it for one that is yet to start."""
    if job.attendant == WORKERS:
        return
    offers = others_offers(tx, [job.uid], job.attendant)[job.uid]
    missing = [
        Missing(model=name, samples=len(numbers), reason=unknown("sample", name))
        for name, numbers in due.items()
        if offer("sample", name) not in offers
    ]
    if missing:
        add_missing(tx, job.uid, missing)


def _close_if_complete(tx: Transaction, uid: str, state: Locked) -> None:
    """In the write of the last sample, so that no order of arrival or interruption matters."""
    if not (stored := update_owed(tx, uid)):
        return
    order_samples(tx, uid)
    if stored.partial or not state.revision:  # else it would keep the clusters of an outage
        clear_clusters(tx, uid, given_too=False)
    if state.revision or stored.question.choices or stored.question.open_ended is not None:
        return
    evidence = read_evidence(tx, uid)
    if evidence and not any(t.extraction for t in evidence.traces) and is_evidently_open(evidence):
        evidence = compared(evidence, open_ended=True)
        update_question(tx, evidence, causes=[])
        update_traces(tx, uid, evidence.traces, redo=set())


class _Sampler:
    def __init__(self, job: Job, question: Question) -> None:
        self._job = job
        self._question = question
        self._template = job.recipe.template or usual_template(question)
        self._task = render(self._template, job.models.settings.templates, question)
        self._failures: dict[str, list[str]] = defaultdict(list)
        self.asked: set[Sample] = set()

    def calls(self, samples: list[Sample]) -> Iterator[Coroutine[Any, Any, list[Trace]]]:
        self.asked.update(samples)
        for name, own in groupby(samples, key=itemgetter(0)):
            model, numbers = self._job.models.generator(name), [number for _, number in own]
            if isinstance(model, LocalModel):
                yield self._in_process(model, numbers)
            else:
                yield from (self._served(model, number) for number in numbers)

    def missing(self) -> list[Missing]:
        return [
            Missing(model=name, samples=len(reasons), reason=min(reasons))
            for name, reasons in self._failures.items()
        ]

    async def _served(self, model: Generator, number: int) -> list[Trace]:
        job, seed = self._job, self._seed(model, number)
        request = sample_request(self._question, self._task, seed, model.constrain)
        try:
            reply = await job.ask(model)(request)
            written = read_sample(self._question, reply)
            if len(written.text) > MAX_TEXT:
                raise RequestFailed(f"a reply passed {MAX_TEXT:,} characters; lower `max_tokens`")
        except (RequestFailed, Outage, Overspent) as error:
            if all(job.client.breaker(each).outage for each in job.models.settings.generators):
                raise  # with no model left, there is no partial result to go on for
            self._failures[model.label].append(str(error).rstrip("."))
            return []
        fault = written.cut_off or (None if written.text else "the reply was blank")
        job.note_reply(model, fault)
        return [self._trace(model, number, request.prompt, written, reply.sent)]

    async def _in_process(self, model: LocalModel, numbers: list[int]) -> list[Trace]:
        job, seeds = self._job, [self._seed(model, number) for number in numbers]
        longest = len(seeds) * (estimate_tokens(self._task) + model.max_tokens)
        most = Cost(stage="sample", model=model.label, completion_tokens=longest, dollars=0)
        async with job.client.ledger.allowing(job.tab, most), job.client.ledger.reserving(most):
            started = time.monotonic()
            replies = await job.models.local.sample(self._task, self._question.choices, seeds)
            cost = Cost(
                stage="sample",
                model=model.label,
                requests=len(replies),
                prompt_tokens=sum(reply.prompt_tokens for reply in replies),
                completion_tokens=sum(reply.completion_tokens for reply in replies),
                seconds=time.monotonic() - started,
            )
            job.client.ledger.charge(job.tab, cost)
        written = (
            Written(
                with_verdict(r.reasoning, r.verdict), r.verdict, CutOff.LIMIT if r.cut_off else None
            )
            for r in replies
        )
        return [
            self._trace(model, number, self._task, each, dict(model, seed=seed))
            for number, each, seed in zip(numbers, written, seeds, strict=True)
        ]

    def _seed(self, model: Generator | LocalModel, number: int) -> int:
        return seed_for(self._job.recipe.seed, self._question.content_hash, model.label) + number

    def _trace(
        self,
        model: Generator | LocalModel,
        number: int,
        prompt: str,
        written: Written,
        sent: Mapping[str, object],
    ) -> Trace:
        return Trace(
            id="",  # given once it is stored
            model=model.label,
            text=written.text,
            verdict=written.verdict,
            verdict_key=answer_key(written.verdict, self._question.choices),
            ending=written.cut_off,
            sampling=Sampling(
                sample=number,
                **Sampling.settings_in(sent),
                prompt=f"{self._template} ({digest(prompt, length=8)})",
                cut_off=bool(written.cut_off),
                weak=isinstance(model, LocalModel),
            ),
        )
