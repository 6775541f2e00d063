"""Send a round of comparisons to a verifier, all at once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from reasoning_consensus.merging.judge import Verifier
from reasoning_consensus.records.judgements import Comparison, Judgement
from reasoning_consensus.records.questions import Question

AskRound = Callable[[Sequence[Comparison]], Awaitable[list[Judgement]]]

IN_FLIGHT = 128  # of one question: enough to fill a GPU's batch


async def verify_all(
    question: Question, comparisons: Sequence[Comparison], verifier: Verifier
) -> list[Judgement]:
    """After an error no more start, and those in flight finish, since they are paid for."""
    judgements: dict[int, Judgement] = {}
    errors: dict[int, Exception] = {}
    waiting = iter(range(IN_FLIGHT, len(comparisons)))

    async def work(number: int | None) -> None:
        while number is not None:
            try:
                judgements[number] = await verifier.verify(question, comparisons[number])
            except Exception as error:
                errors[number] = error
            number = None if errors else next(waiting, None)

    async with asyncio.TaskGroup() as workers:
        for number in range(min(IN_FLIGHT, len(comparisons))):
            workers.create_task(work(number))
    if errors:
        raise errors[min(errors)]
    return [judgements[number] for number in range(len(comparisons))]
