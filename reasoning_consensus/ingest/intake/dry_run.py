"""What a dry run reads, and what the work would cost. Prompts that do not exist yet are assumed."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from reasoning_consensus.config.models import DEFAULT_MAX_TOKENS, Generator, Model
from reasoning_consensus.extraction.llm_extractor import extraction_requests
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.ingest.intake.admit import IdTaken
from reasoning_consensus.ingest.intake.plans import Plan
from reasoning_consensus.ingest.roster import Models
from reasoning_consensus.llm.chat import estimate_tokens
from reasoning_consensus.llm.client import concurrency_limits
from reasoning_consensus.llm.sampling import render, sample_request, usual_template
from reasoning_consensus.merging.llm_judge import judge_request
from reasoning_consensus.merging.partition import MAX_SHOWN, request_limit
from reasoning_consensus.merging.wordings import wording
from reasoning_consensus.records.costs import Cost, summed
from reasoning_consensus.records.evidence import Comparison, Evidence, Shown
from reasoning_consensus.records.recipes import BUILTIN, Stage
from reasoning_consensus.records.reports import Estimate, FileRead, Understood

# Assumed until the store holds costs of that stage and model.
_REPLY_TOKENS: dict[Stage, int] = {"sample": 400, "extract": 600, "merge": 30}
_TOKENS_PER_SECOND = 30  # of one reply, in a full batch

_TOKENS_PER_STEP = 45  # of a trace
_NUMBERING = 1.15  # what numbers and quotes add to a trace
_STEP = Shown("Fact", "A step of the usual length, which is about twenty words. " * 2)
_SHOWN = {"partition": MAX_SHOWN, "pairwise": 2}
_CANDIDATE_SHARE = 0.15  # of all pairs of distinct steps


class Estimator:
    def __init__(self, models: Models, history: Sequence[Cost]) -> None:
        self._models = models
        self._history = {(cost.stage, cost.model): cost for cost in history if cost.requests}
        self._costs: list[Cost] = []
        self._questions: set[str] = set()
        self._may_stop_early = False

    def add(self, plan: Plan, merges_afresh: bool = False) -> None:
        uid = plan.after.question.uid
        if plan.has_work and uid not in self._questions:
            self._questions.add(uid)
            self._may_stop_early |= bool(plan.owed and plan.recipe.min_traces)
            self._costs = summed([*self._costs, *self._price(plan, merges_afresh)])

    def estimate(self) -> Estimate:
        return Estimate(
            questions=len(self._questions),
            costs=self._costs,
            seconds=round(self._wait(), 1),
            measured=all((cost.stage, cost.model) in self._history for cost in self._costs),
            may_stop_early=self._may_stop_early,
        )

    def _price(self, plan: Plan, merges_afresh: bool) -> Iterator[Cost]:
        question, recipe = plan.after.question, plan.recipe
        template = recipe.template or usual_template(question)
        to_come = []  # the tokens of each trace that is yet to be sampled
        for name, numbers in plan.owed.items():
            if not self._models.has("sample", name):
                continue  # another run has asked for it, and pays
            model = self._models.generator(name)
            task = render(template, self._models.settings.templates, question)
            request = sample_request(
                question, task, 0, isinstance(model, Generator) and model.constrain
            )
            yield self._cost("sample", name, [estimate_tokens(request.prompt)] * len(numbers))
            to_come += [self._reply_tokens("sample", name)] * len(numbers)

        traces = [trace for trace in plan.after.traces if trace.verdict_key]
        raw = [trace for trace in traces if not trace.extraction]
        if recipe.extractor != BUILTIN and (raw or to_come):
            served = self._models.serving("extract")
            room = served[0].max_tokens if served else DEFAULT_MAX_TOKENS
            bare = estimate_tokens(extraction_requests(question, "", "", room)[0].prompt)
            prompts = [bare + round(tokens * _NUMBERING) for tokens in to_come]
            parts = (extraction_requests(question, t.text, t.verdict or "", room) for t in raw)
            prompts += (estimate_tokens(request.prompt) for part in parts for request in part)
            yield self._cost("extract", recipe.extractor, prompts)

        steps = [step for trace in traces if trace.dag for step in trace.dag.nodes]
        settled = len({step.cluster for step in steps if step.cluster and not merges_afresh})
        new = len({wording(step.text) for step in steps if merges_afresh or not step.cluster})
        unread = [*to_come, *(estimate_tokens(trace.text) for trace in raw)]
        new += sum(math.ceil(tokens / _TOKENS_PER_STEP) for tokens in unread)
        if recipe.judge != BUILTIN and new:
            pairs = new * (settled + (new - 1) / 2) * _CANDIDATE_SHARE
            calls = pairs if recipe.strategy == "pairwise" else request_limit(new)
            comparison = Comparison(recipe.strategy, (_STEP,) * _SHOWN[recipe.strategy])
            tokens = estimate_tokens(judge_request(question, comparison).prompt)
            yield self._cost("merge", recipe.judge, [tokens], times=math.ceil(calls))

    def _cost(self, stage: Stage, model: str, prompts: list[int], times: int = 1) -> Cost:
        requests, reply = len(prompts) * times, self._reply_tokens(stage, model)
        known = self._history.get((stage, model))
        pace = known.seconds / known.requests if known else reply / _TOKENS_PER_SECOND
        cost = Cost(
            stage=stage,
            model=model,
            requests=requests,
            prompt_tokens=sum(prompts) * times,
            completion_tokens=requests * reply,
            seconds=requests * pace,
        )
        if served := self._served(cost):
            cost.dollars = served.price(cost.prompt_tokens, cost.completion_tokens)
        if cost.dollars is None and known and known.dollars is not None:
            cost.dollars = cost.tokens * known.dollars / known.tokens
        return cost

    def _served(self, cost: Cost) -> Model | None:
        return next((m for m in self._models.serving(cost.stage) if m.label == cost.model), None)

    def _reply_tokens(self, stage: Stage, model: str) -> int:
        known = self._history.get((stage, model))
        return round(known.completion_tokens / known.requests) if known else _REPLY_TOKENS[stage]

    def _wait(self) -> float:
        """Stages and managed models take turns, while a stage's endpoints work side by side."""
        limits = concurrency_limits(self._models.settings.models)
        in_turn = 0.0
        endpoints: dict[Stage, Counter[str]] = {stage: Counter() for stage in _REPLY_TOKENS}
        for cost in self._costs:
            model = self._served(cost)
            at_once = min(max(1, cost.requests), limits[model.server]) if model else 1
            if model and model.endpoint:
                endpoints[cost.stage][model.endpoint] += math.ceil(cost.seconds / at_once)
            else:
                in_turn += cost.seconds / at_once
        return in_turn + sum(max(waits.values(), default=0) for waits in endpoints.values())


class Survey:
    def __init__(self) -> None:
        self._read = Understood()
        self._contents: dict[str, str] = {}  # each question's hash, by uid
        self._with_gold: set[str] = set()
        self._traces: set[int] = set()  # hashes, since a line may repeat an earlier one's traces

    def add(self, submitted: Evidence, plan: Plan) -> None:
        """Nothing is stored, so this is where an id that two lines claim comes to light."""
        question, read = submitted.question, self._read
        if plan.owed and question.uid not in self._contents:
            read.templates[plan.recipe.template or usual_template(question)] += 1
        if self._contents.setdefault(question.uid, question.content_hash) != question.content_hash:
            raise IdTaken(
                "id",
                f"{question.id!r} is also the id of an earlier line, with another question, "
                "context or choices; give this one another id or collection",
            )
        if submitted.gold_key:
            self._with_gold.add(question.uid)
        copies = Counter[tuple[str, str, str | None]]()
        for trace in submitted.traces:
            copies[sample := (trace.model, trace.text, trace.own_id)] += 1
            if (key := hash((question.uid, sample, copies[sample]))) not in self._traces:
                self._traces.add(key)
                read.models[trace.model] += 1
                if trace.verdict_key is None:
                    read.verdicts_not_found[trace.model] += 1

    def understood(self, files: Sequence[File], metadata: Iterable[str]) -> Understood:
        read = self._read
        read.files = [
            FileRead(file=file.name, format=file.format, columns=file.columns, notes=file.notes)
            for file in files
        ]
        read.questions, read.with_gold = len(self._contents), len(self._with_gold)
        read.traces, read.metadata = len(self._traces), sorted(metadata)
        return read
