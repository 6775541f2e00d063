"""The small model that samples in this process when no generator is configured."""

import asyncio
import logging
import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from reasoning_consensus.config.models import LocalModel
from reasoning_consensus.errors import ServiceError
from reasoning_consensus.llm.chat import TooLong, defused
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict

if TYPE_CHECKING:
    from torch import Tensor

    from reasoning_consensus.llm.in_process.decoding import Continuation, Decoder


# Small models blurt a letter and stop, unless their turn opens with reasoning. After "First,"
# they announce plans, where these words bring facts.
_LEAD_IN = "Here is my reasoning, in brief.\n\n"
_FIRST_WORDS = "We know that"  # of the reasoning, unlike the lead-in
_CHOICE_CUE = "\n\nTherefore, the answer is ({})"
_VALUE_CUE = "\n\nThe final answer is \\boxed{"  # without the box, they write a sentence
_VALUE_TOKENS = 32
_ANSWER_TOKENS = 64  # room for a cue and what follows it

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LocalReply:
    reasoning: str
    verdict: str | None  # a choice's letter or, with no choices, a short answer
    cut_off: bool
    prompt_tokens: int
    completion_tokens: int


class LocalSampler:
    """Reasoning first, then a forced choice, since a model this small keeps to no format."""

    def __init__(self, model: LocalModel, gpu_share: float = 1) -> None:
        self.model = model
        self._gpu_share = gpu_share
        self._decoder: Decoder | None = None
        self._download: Future[Decoder] | None = None
        # One thread, since torch gives each thread that calls it a worker on every core.
        self._thread = ThreadPoolExecutor(max_workers=1)

    async def sample(
        self, prompt: str, choices: Sequence[str], seeds: Sequence[int]
    ) -> list[LocalReply]:
        """One reply for each seed. Raises TooLong, or ServiceError if the model cannot load."""
        if not seeds:
            return []
        stop = threading.Event()
        try:
            work = self._thread.submit(self._sample, prompt, choices, seeds, stop)
            return await asyncio.wrap_future(work)
        finally:
            stop.set()

    def _sample(
        self, prompt: str, choices: Sequence[str], seeds: Sequence[int], stop: threading.Event
    ) -> list[LocalReply]:
        decoder = self._decoder = self._decoder or self._load(stop)
        tokens = decoder.encode(decoder.chat(defused(prompt)) + _LEAD_IN + _FIRST_WORDS)
        limit = min(self.model.max_tokens, decoder.context - len(tokens) - _ANSWER_TOKENS)
        if limit < 1:
            raise TooLong(
                f"too long for the context of {self.model.label} (it has {len(tokens):,} tokens, "
                f"and {decoder.context:,} must hold the reply too); use another model"
            )
        task = _Task(decoder, tokens, choices, limit, self.model.temperature)
        rows = [task.reply(seed) for seed in seeds]
        return decoder.run(tokens[:-1], rows, limit + _ANSWER_TOKENS, stop)

    def _load(self, stop: threading.Event) -> "Decoder":
        from reasoning_consensus.llm.in_process.decoding import Decoder

        try:
            try:
                # Asking the hub first would cost seconds, and could change the model's replies.
                return Decoder(self.model.model, download=False, gpu_share=self._gpu_share)
            except (OSError, ValueError):  # a broken-off download can give either
                if Path(self.model.model).is_dir():
                    raise
                return self._downloaded(stop)
        except Exception as error:  # those of the hub, safetensors and torch share no base class
            raise ServiceError(
                f"Cannot load the local model {self.model.model!r}: {error}\nCheck `model` under "
                "[local], or configure a generator. A model's first use downloads it from "
                "huggingface.co."
            ) from None

    def _downloaded(self, stop: threading.Event) -> "Decoder":
        """A download cannot be interrupted, so it gets a thread that exit does not wait for."""
        if not self._download:
            log.warning("Downloading %s. This is done once.", self.model.model)
            self._download = Future()
            arguments = self.model.model, self._gpu_share, self._download
            threading.Thread(target=_download, args=arguments, daemon=True).start()
        while not wait([self._download], timeout=0.1).done:
            if stop.is_set():
                raise CancelledError
        finished, self._download = self._download, None
        return finished.result()


def _download(name: str, gpu_share: float, result: "Future[Decoder]") -> None:
    from reasoning_consensus.llm.in_process.decoding import Decoder

    try:
        result.set_result(Decoder(name, download=True, gpu_share=gpu_share))
    except Exception as error:
        result.set_exception(error)


@dataclass(frozen=True)
class _Task:
    decoder: "Decoder"
    prompt: list[int]
    choices: Sequence[str]
    limit: int  # tokens of reasoning
    temperature: float

    def reply(self, seed: int) -> "Continuation[LocalReply]":
        from reasoning_consensus.llm.in_process.decoding import Draws

        draws = Draws(seed, self.temperature)
        written: list[int] = []
        logits = yield self.prompt[-1]
        while (token := draws.next(logits, written)) not in self.decoder.ends:
            written.append(token)
            if len(written) == self.limit:
                return LocalReply(self._text(written), None, True, len(self.prompt), self.limit)
            logits = yield token

        reasoning = self._text(written)
        verdict, spent = read_verdict(reasoning, self.choices), 0
        if self.choices:
            verdict = answer_key(verdict, self.choices)
        if not verdict:
            verdict, spent = yield from self._choice(logits) if self.choices else self._value()
        return LocalReply(reasoning, verdict, False, len(self.prompt), len(written) + 1 + spent)

    def _text(self, written: list[int]) -> str:
        return (_FIRST_WORDS + self.decoder.decode(written)).strip()

    def _choice(self, logits: "Tensor") -> "Continuation[tuple[str | None, int]]":
        """The likeliest token among those that spell a cue with a letter, until one is left.
        The bracket tells A from AA, however they are split into tokens."""
        left = {key: self.decoder.encode(_CHOICE_CUE.format(key)) for key in lettered(self.choices)}
        place = 0
        while True:
            allowed = [tokens[place] for tokens in left.values()]
            token = allowed[int(logits[allowed].argmax())]
            left = {key: tokens for key, tokens in left.items() if tokens[place] == token}
            place += 1
            if len(left) == 1:
                return next(iter(left)), place
            logits = yield token

    def _value(self) -> "Continuation[tuple[str | None, int]]":
        """The likeliest text in the box. One that runs on is no short answer."""
        cue = self.decoder.encode(_VALUE_CUE)
        for token in cue:
            logits = yield token
        written: list[int] = []
        while len(written) < _VALUE_TOKENS:
            if (token := int(logits.argmax())) in self.decoder.ends:
                break
            written.append(token)
            line = _VALUE_CUE + self.decoder.decode(written)
            if line.count("}") >= line.count("{"):
                return read_verdict(line, ()), len(cue) + len(written)
            logits = yield token
        return None, len(cue) + len(written)
