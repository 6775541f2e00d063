"""Run a transformers model token by token, for many continuations of one prompt at once.

Importing this imports torch. `generate` does not serve: its rows share one random stream, and it
would read each row again to continue it.
"""

import copy
import inspect
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.utils.logging import disable_progress_bar

from reasoning_consensus.llm.in_process.devices import device_for

T = TypeVar("T")
# A continuation yields each token that it adds, and is sent the logits of the one to follow.
# It opens by yielding the prompt's last token. So all rows are equally long, and none is padded.
Continuation = Generator[int, torch.Tensor, T]

_MOST_ROWS = 16
_MOST_CACHED = 32_768  # tokens in a batch: 2.7 GB for the default model on a CPU
_CHUNK = 128  # tokens of a prompt that are read between two looks at `stop`
_REPEAT = 6  # tokens; a shorter run recurs in any argument
_REPEAT_PENALTY = 1.0  # in logits, for each earlier time


class Decoder:
    def __init__(self, name: str, *, download: bool, gpu_share: float = 1) -> None:
        disable_progress_bar()
        self._tokenizer: Any = AutoTokenizer.from_pretrained(name, local_files_only=not download)
        if not self._tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is not a chat model")
        self._model: Any = AutoModelForCausalLM.from_pretrained(
            name, local_files_only=not download, dtype="auto"
        )
        device = device_for(name, self._model, gpu_share)
        self._model.to(device)
        if device == "cpu":
            self._model.float()  # most CPUs emulate 16 bits
        # transformers has renamed this argument, and warns of the old name.
        arguments = inspect.signature(self._model.forward).parameters
        self._cache_key = "cache" if "cache" in arguments else "past_key_values"
        config = self._model.config.get_text_config()
        self.context: int = getattr(
            config, "max_position_embeddings", self._tokenizer.model_max_length
        )
        ends = self._model.generation_config.eos_token_id
        self.ends = {
            *self._tokenizer.all_special_ids,
            *(ends if isinstance(ends, list) else [ends]),
        }

    def chat(self, message: str) -> str:
        """A user's message, and the opening of the model's turn."""
        messages = [{"role": "user", "content": message}]
        return str(
            self._tokenizer.apply_chat_template(
                messages, tokenize=False, add_generation_prompt=True, enable_thinking=False
            )
        )

    def encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False, verbose=False))

    def decode(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))

    def run(
        self,
        prompt: Sequence[int],
        rows: Sequence[Continuation[T]],
        longest: int,
        stop: threading.Event,
    ) -> list[T]:
        """What each row returns. None adds more than `longest` tokens."""
        size = max(1, min(_MOST_ROWS, _MOST_CACHED // (len(prompt) + longest)))
        results = []
        with torch.inference_mode():
            cache = DynamicCache(config=self._model.config)
            for start in range(0, len(prompt), _CHUNK):
                self._step([prompt[start : start + _CHUNK]], cache, stop)
            for start in range(0, len(rows), size):
                results += self._batch(rows[start : start + size], copy.deepcopy(cache), stop)
        return results

    def _batch(
        self, rows: Sequence[Continuation[T]], cache: DynamicCache, stop: threading.Event
    ) -> list[T]:
        cache.batch_repeat_interleave(len(rows))
        results: dict[Continuation[T], T] = {}
        pending = {row: next(row) for row in rows}
        while pending:
            logits = self._step([[token] for token in pending.values()], cache, stop)
            kept = []
            for place, row in enumerate(list(pending)):
                try:
                    pending[row] = row.send(logits[place])
                    kept.append(place)
                except StopIteration as finished:
                    results[row] = finished.value
                    del pending[row]
            if 0 < len(kept) < len(logits):
                cache.batch_select_indices(torch.tensor(kept, device=self._model.device))
        return [results[row] for row in rows]

    def _step(
        self, tokens: Sequence[Sequence[int]], cache: DynamicCache, stop: threading.Event
    ) -> torch.Tensor:
        if stop.is_set():
            raise CancelledError
        ids = torch.tensor(tokens, device=self._model.device)
        output = self._model(ids, use_cache=True, logits_to_keep=1, **{self._cache_key: cache})
        logits: torch.Tensor = output.logits[:, -1]
        return logits.float().cpu()


class Draws:
    """One sample's tokens, from a random stream of its own."""

    def __init__(self, seed: int, temperature: float) -> None:
        self._random = torch.Generator().manual_seed(seed)
        self._temperature = temperature

    def next(self, logits: torch.Tensor, written: list[int]) -> int:
        """The largest logit plus Gumbel noise is a draw from the softmax, and greedy at zero."""
        uniform = torch.rand(logits.shape, generator=self._random).clamp_(min=1e-20)
        scores = logits - self._temperature * (-uniform.log()).log()
        # A loop grows dearer with each turn, while a premise can still be quoted twice.
        tail = written[-_REPEAT:]
        for end in range(_REPEAT, len(written)):
            if written[end - _REPEAT : end] == tail:
                scores[written[end]] -= _REPEAT_PENALTY
        return int(scores.argmax())
