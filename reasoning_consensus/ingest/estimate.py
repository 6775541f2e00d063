"""What planned work would cost. It counts the prompts that exist, and assumes the rest."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from reasoning_consensus.config.models import Generator
from reasoning_consensus.ingest.generator import sample_request
from reasoning_consensus.ingest.llm_extractor import extraction_request
from reasoning_consensus.ingest.llm_judge import judge_request
from reasoning_consensus.ingest.models import Models
from reasoning_consensus.ingest.plans import Plan
from reasoning_consensus.ingest.templates import render, usual_template
from reasoning_consensus.llm.chat import estimate_tokens
from reasoning_consensus.llm.client import concurrency_limits
from reasoning_consensus.merging.packing import MAX_SHOWN
from reasoning_consensus.merging.partition import request_limit
from reasoning_consensus.merging.wordings import wording
from reasoning_consensus.records.costs import Cost, summed
from reasoning_consensus.records.judgements import Comparison, Shown
from reasoning_consensus.records.recipes import BUILTIN, Stage
from reasoning_consensus.records.reports import Estimate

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

    def add(self, plan: Plan, merges_afresh: bool = False) -> None:
        uid = plan.after.question.uid
        if plan.has_work and uid not in self._questions:
            self._questions.add(uid)
            self._costs = summed([*self._costs, *self._price(plan, merges_afresh)])

    def estimate(self) -> Estimate:
        return Estimate(
            questions=len(self._questions),
            costs=self._costs,
            seconds=round(self._wait(), 1),
            measured=all((cost.stage, cost.model) in self._history for cost in self._costs),
        )

    def _price(self, plan: Plan, merges_afresh: bool) -> Iterator[Cost]:
        question, recipe = plan.after.question, plan.recipe
        template = recipe.template or usual_template(question)
        to_come = []  # the tokens of each trace that is yet to be sampled
        for name, numbers in plan.owed.items():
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
            bare = estimate_tokens(extraction_request(question, "", "").prompt)
            prompts = [bare + round(tokens * _NUMBERING) for tokens in to_come]
            requests = (extraction_request(question, t.text, t.verdict or "") for t in raw)
            prompts += (estimate_tokens(request.prompt) for request in requests)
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
        return Cost(
            stage=stage,
            model=model,
            requests=requests,
            prompt_tokens=sum(prompts) * times,
            completion_tokens=requests * reply,
            seconds=requests * pace,
        )

    def _reply_tokens(self, stage: Stage, model: str) -> int:
        known = self._history.get((stage, model))
        return round(known.completion_tokens / known.requests) if known else _REPLY_TOKENS[stage]

    def _wait(self) -> float:
        """Stages and managed models take turns, while a stage's endpoints work side by side."""
        limits = concurrency_limits(self._models.settings.models)
        in_turn = 0.0
        endpoints: dict[Stage, Counter[str]] = {stage: Counter() for stage in _REPLY_TOKENS}
        for cost in self._costs:
            served = (m for m in self._models.serving(cost.stage) if m.label == cost.model)
            model = next(served, None)
            at_once = min(max(1, cost.requests), limits[model.server]) if model else 1
            if model and model.endpoint:
                endpoints[cost.stage][model.endpoint] += math.ceil(cost.seconds / at_once)
            else:
                in_turn += cost.seconds / at_once
        return in_turn + sum(max(waits.values(), default=0) for waits in endpoints.values())
