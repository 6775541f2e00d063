"""What one trace of each model costs: its sampling, and its part of extraction and judging."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reasoning_consensus.config import Settings
from reasoning_consensus.errors import InputError
from reasoning_consensus.llm.chat import CHARACTERS_PER_TOKEN
from reasoning_consensus.records.costs import Cost, Usage, total
from reasoning_consensus.store.spending import QuestionBill

Prices = Mapping[str, tuple[float, float]]  # by model: dollars for a million tokens in, and out
PriceSource = Literal["given", "stored", "settings"]

_DEAREST = 10_000  # dollars for a million tokens, as in a model's table
_PROCESSING = ("extract", "merge")  # the stages whose cost grows with the traces


class TraceRate(NamedTuple):
    """The mean of a model's traces."""

    tokens: float
    dollars: float | None
    source: PriceSource | None  # of the price of its sampling
    estimated: bool  # its tokens come from the length of the text


@dataclass(frozen=True)
class Tariff:
    rates: Mapping[str, TraceRate]
    processors: Sequence[str]  # the extractors and judges whose cost is in the rates
    unpriced: Sequence[str]  # of all these models


class _Charge(NamedTuple):
    tokens: int
    dollars: float | None
    source: PriceSource | None


def configured_prices(settings: Settings) -> Prices:
    """A generator's table goes before another of the same name."""
    return {
        model.label: (model.input_price, model.output_price)
        for model in reversed(settings.models)
        if model.input_price is not None and model.output_price is not None
    }


def tariff(bills: Sequence[QuestionBill], given: Prices, configured: Prices) -> Tariff:
    """Extraction and judging are stored for a whole question, so traces share them by length."""
    traces, lengths, prompts = Counter[str](), Counter[str](), Counter[str]()
    sampling: dict[str, list[Cost]] = defaultdict(list)
    processing: dict[str, list[Cost]] = defaultdict(list)
    for bill in bills:
        for model, number, length in bill.written:
            traces[model] += number
            lengths[model] += length
            prompts[model] += number * bill.length
        for cost in bill.costs:
            if cost.stage == "sample":
                sampling[cost.model].append(cost)
            elif cost.stage in _PROCESSING:
                processing[cost.model].append(cost)
    _check(given, {*traces, *processing})

    def charge(model: str, usages: Sequence[Usage]) -> _Charge:
        return _charge(usages, given.get(model), configured.get(model))

    shared = {model: charge(model, costs) for model, costs in sorted(processing.items())}
    shared_tokens = sum(each.tokens for each in shared.values())
    shared_dollars = sum(each.dollars or 0 for each in shared.values())
    unpriced = {model for model, each in shared.items() if each.dollars is None}
    is_shared_priced, rates = not unpriced, {}
    for model in sorted(traces):
        counted = total(sampling[model]).requests
        guess = Usage(
            prompt_tokens=prompts[model] // CHARACTERS_PER_TOKEN,
            completion_tokens=lengths[model] // CHARACTERS_PER_TOKEN,
        )
        own = charge(model, sampling[model] if counted else [guess])
        among = counted or traces[model]
        part = lengths[model] / traces[model] / max(1, lengths.total())
        dollars = None
        if own.dollars is None:
            unpriced.add(model)
        elif is_shared_priced:
            dollars = own.dollars / among + part * shared_dollars
        tokens = own.tokens / among + part * shared_tokens
        rates[model] = TraceRate(tokens, dollars, own.source, estimated=not counted)
    return Tariff(rates, list(shared), sorted(unpriced))


def _charge(
    usages: Sequence[Usage],
    given: tuple[float, float] | None,
    configured: tuple[float, float] | None,
) -> _Charge:
    """Requests that were stored with no price are taken to cost as the priced ones did."""
    whole, billed = total(usages), total(each for each in usages if each.dollars is not None)
    if not given and billed.dollars is not None:
        scale = whole.tokens / billed.tokens if billed.tokens else 1
        return _Charge(whole.tokens, billed.dollars * scale, "stored")
    if not (prices := given or configured):
        return _Charge(whole.tokens, None, None)
    dollars = (whole.prompt_tokens * prices[0] + whole.completion_tokens * prices[1]) / 1e6
    return _Charge(whole.tokens, dollars, "given" if given else "settings")


def _check(given: Prices, known: Collection[str]) -> None:
    for model, prices in given.items():
        if model not in known:
            raise InputError(
                f"There is a price for {model!r}, which did no work on these questions. "
                f"The models are: {', '.join(sorted(known))}."
            )
        if not all(0 <= price <= _DEAREST for price in prices):
            raise InputError(
                f"A price of {model!r} is out of range. Give dollars for a million tokens, "
                f"from 0 to {_DEAREST:,}."
            )
