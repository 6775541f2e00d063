"""Extraction by a language model. A long trace goes in parts, each sized for one reply."""

from collections.abc import Iterator, Sequence

from reasoning_consensus.extraction.excerpts import (
    ARGUES,
    reasoning_passage,
    reply_passage,
    whole_passage,
)
from reasoning_consensus.extraction.llm_prompt import (
    Mapped,
    Part,
    Quoted,
    read_reply,
    request_for,
    retry_of,
)
from reasoning_consensus.llm.chat import Ask, Reply, Request, TooLong
from reasoning_consensus.records.dags import MAX_STEPS, Dag, InvalidDag, Step, validate_dag
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.sentences import sentence_spans
from reasoning_consensus.text.words import terms

_VERSION = "extract-2"  # change it with the prompt or the schema

# A step takes about 60 tokens of a reply beside its text, and a sentence may give two.
_TOKENS_PER_SENTENCE = 80
_CHARACTERS_PER_TOKEN = 3  # formulas are denser than prose
_LONGEST_SENTENCE = 1_500  # characters; a longer one is shown in pieces
_SMALL_PART = 4  # sentences; a reply that is cut off on so few has looped
_RECALLED = 30  # earlier steps that a part is shown: so many of the latest, and of the most alike


class LlmExtractor:
    def __init__(self, model: str, ask: Ask, max_tokens: int) -> None:
        self.name = extractor_name(model)
        self._ask, self._max_tokens = ask, max_tokens

    async def extract(self, question: Question, text: str, verdict: str) -> Dag:
        """A part that proves too long for the model is halved, or shown fewer earlier steps."""
        waiting = [*_parts(_sentences(text), self._max_tokens)][::-1]
        if not waiting:
            raise InvalidDag("the trace has no text")
        steps: list[Step] = []
        first_id, seed, recalled = 1, 0, _RECALLED
        while waiting:
            sentences = waiting.pop()
            earlier = _recall(steps, sentences, recalled)
            part = Part(sentences, earlier, first_id, is_last=not waiting)
            try:
                mapped = await self._map(request_for(question, verdict, part), part, text)
            except TooLong as error:
                if len(sentences) == 1 and not earlier:
                    raise InvalidDag(str(error)) from None
                mapped = None
                if len(earlier) >= len(sentences):
                    waiting.append(sentences)
                    recalled //= 2
                    continue
            if mapped:
                steps = [*_without(steps, mapped), *mapped.steps]
                first_id, seed = mapped.next_id, mapped.seed
            else:
                middle = len(sentences) // 2
                waiting += filter(None, (sentences[middle:], sentences[:middle]))
            if len(steps) > MAX_STEPS:
                raise InvalidDag(f"the trace has more than {MAX_STEPS:,} steps")
        return validate_dag({"nodes": steps, "seed": seed}, text)

    async def _map(self, request: Request, part: Part, text: str) -> Mapped | None:
        """None if the reply had no room. An invalid one gets one retry, which is told its fault."""
        reply = await self._ask(request)
        if _had_no_room(reply, part):
            return None
        try:
            return read_reply(reply, request, part, text)
        except InvalidDag as error:
            request = retry_of(request, reply, error)
        reply = await self._ask(request)
        return None if _had_no_room(reply, part) else read_reply(reply, request, part, text)


def _had_no_room(reply: Reply, part: Part) -> bool:
    is_cut_off = bool(reply.problem) and reply.cut_off is CutOff.LIMIT
    return is_cut_off and len(part.sentences) > _SMALL_PART


def extractor_name(model: str) -> str:
    return f"{model} ({_VERSION})"


def extraction_requests(
    question: Question, text: str, verdict: str, max_tokens: int
) -> list[Request]:
    """For an estimate. They lack the earlier steps that later parts are shown."""
    parts = [*_parts(_sentences(text), max_tokens)] or [[]]
    return [request_for(question, verdict, Part(part, [], 1, is_last=True)) for part in parts]


def _sentences(text: str) -> list[Quoted]:
    """Those of a reply that argues for itself, or else of the whole trace."""
    is_json = text.lstrip().startswith(("{", "```json"))
    passages = (
        reply_passage(text),
        reasoning_passage(text) if is_json else None,
        whole_passage(text),
    )
    # A sentence in two is a heading, a lead-in or the verdict.
    for passage, least in zip(passages, (2 * ARGUES, 1, 1), strict=True):
        if passage and len(spans := list(sentence_spans(passage.masked))) >= least:
            pieces = (
                (at, min(at + _LONGEST_SENTENCE, end))
                for start, end in spans
                for at in range(start, end, _LONGEST_SENTENCE)
            )
            return [Quoted(passage.in_trace(span), passage.text[slice(*span)]) for span in pieces]
    return []


def _parts(sentences: Sequence[Quoted], max_tokens: int) -> Iterator[list[Quoted]]:
    part: list[Quoted] = []
    room = max_tokens
    for sentence in sentences:
        tokens = _TOKENS_PER_SENTENCE + len(sentence.text) // _CHARACTERS_PER_TOKEN
        if tokens > room and len(part) >= _SMALL_PART:
            yield part
            part, room = [], max_tokens
        part.append(sentence)
        room -= tokens
    if part:
        yield part


def _recall(steps: Sequence[Step], sentences: Sequence[Quoted], most: int) -> list[Step]:
    said = frozenset().union(*(terms(sentence.text) for sentence in sentences))
    latest = max(0, len(steps) - most)
    alike = sorted(range(latest), key=lambda at: -len(said & terms(steps[at].text)))[:most]
    return [*(steps[at] for at in sorted(alike)), *steps[latest:]]


def _without(steps: Sequence[Step], later: Mapped) -> list[Step]:
    """The steps that stand once a later part has taken some back, with all that rested on those
    alone. One that the part itself still uses stays, as a Fact."""
    used = {id for step in later.steps for bundle in step.support + step.defeats for id in bundle}
    withdrawn = later.withdrawn
    while withdrawn:
        steps = [
            step.model_copy(
                update={
                    "support": tuple(filter(withdrawn.isdisjoint, step.support)),
                    "defeats": tuple(filter(withdrawn.isdisjoint, step.defeats)),
                }
            )
            for step in steps
            if step.id not in withdrawn
        ]
        withdrawn = {step.id for step in steps if _is_unfounded(step)} - used
    return [s.model_copy(update={"type": "Fact"}) if _is_unfounded(s) else s for s in steps]


def _is_unfounded(step: Step) -> bool:
    return step.type == "Reasoning" and not step.support
