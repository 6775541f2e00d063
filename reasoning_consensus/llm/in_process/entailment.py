"""Whether one sentence entails or contradicts another. torch is imported only on loading."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.in_process.cached import (
    TRANSFORMER_FILES,
    load_whole,
    require_vocabulary,
)
from reasoning_consensus.llm.in_process.cores import one_core_each
from reasoning_consensus.llm.in_process.devices import device_for

_MOST_TOKENS = 256  # of a pair
_BATCH = 4  # pairs of about one length; more would mostly add padding


class Inferred(NamedTuple):
    """Probabilities, of the second sentence given the first."""

    entailment: float
    contradiction: float


Infer = Callable[[Sequence[tuple[str, str]]], Awaitable[list[Inferred]]]


async def abstain(pairs: Sequence[tuple[str, str]]) -> list[Inferred]:
    """In place of a model, so that the rules alone decide."""
    return [Inferred(entailment=0, contradiction=0.5)] * len(pairs)


class Entailer:
    def __init__(self, name: str, gpu_share: float = 1) -> None:
        import torch

        try:
            self._tokenizer, model = load_whole(partial(_load, name), [name], TRANSFORMER_FILES)
            labels = {label.lower(): at for at, label in model.config.id2label.items()}
            self._columns = [labels[label] for label in Inferred._fields]
        except (OSError, ValueError, KeyError) as error:
            raise ServiceError(
                f"Cannot load the entailment model {name!r}: {error}\nIts first use downloads it "
                'from huggingface.co. Set `entailment` to another model, or to "none".'
            ) from None
        device = device_for(name, model, gpu_share)
        # Three times as fast where the processor has it, and far slower where it has not.
        is_short = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
        self._model = model.to(device, torch.bfloat16 if is_short else torch.float32).eval()
        self._threads = one_core_each() if device == "cpu" else ThreadPoolExecutor(max_workers=1)
        self._threads.submit(self._infer, [("a", "b")]).result()  # sets the tokenizer up, alone

    async def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inferred]:
        return await asyncio.wrap_future(self._threads.submit(self._infer, pairs))

    def _infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inferred]:
        import torch

        waiting = sorted(set(pairs), key=lambda pair: (len(pair[0]) + len(pair[1]), pair))
        found: dict[tuple[str, str], Inferred] = {}
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            tokens = self._tokenizer(
                *map(list, zip(*batch, strict=True)),
                padding=True,
                truncation=True,
                max_length=_MOST_TOKENS,
                return_tensors="pt",
            )
            with torch.inference_mode():
                logits = self._model(**tokens.to(self._model.device)).logits
            rows = logits.float().softmax(-1)[:, self._columns].tolist()
            found.update(zip(batch, (Inferred(*row) for row in rows), strict=True))
        return [found[pair] for pair in pairs]


def _load(name: str, *, local_files_only: bool) -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local_files_only)
    require_vocabulary(tokenizer)
    return tokenizer, AutoModelForSequenceClassification.from_pretrained(
        name, local_files_only=local_files_only
    )
