"""The default strategy: each request partitions a few wordings, chosen where doubt is greatest."""

import asyncio
import math
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from itertools import combinations

from reasoning_consensus.merging.linkage import Edge, Group
from reasoning_consensus.merging.votes import Partition, likeliest_bridges, weigh
from reasoning_consensus.merging.wordings import Verifier, Wording
from reasoning_consensus.records.evidence import Comparison, Judgement
from reasoning_consensus.records.questions import Question

AskRound = Callable[[Sequence[Comparison]], Awaitable[list[Judgement]]]

IN_FLIGHT = 128  # of one question: enough to fill a GPU's batch

_Listing = tuple[int, ...]  # the wordings of one request, in the order shown

MAX_ROUNDS = 12  # each waits for the one before
SPARE_REQUESTS = 2  # a few new wordings still have many existing claims to meet
REQUESTS_PER_WORDING = 0.15  # room to show each about twice; more gains little
LEAST_DOUBT = 0.03  # pairs of steps that a request must be expected to put right
LEAST_SHARE = 0.5  # of the round's best request; a lesser one waits, and may prove needless
SWEEPING_STEPS, SWEEPING_PAIRS = 8, 3  # under these, one part may well be the truth

MAX_SHOWN = 12  # steps in one request; a model's partitions get worse as the list grows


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


def request_limit(wordings: int) -> int:
    """For this many new wordings that have a candidate."""
    return SPARE_REQUESTS + math.ceil(REQUESTS_PER_WORDING * wordings)


async def partition(
    wordings: Sequence[Wording], similarities: Mapping[Edge, float], ask: AskRound
) -> list[Group]:
    limit = request_limit(
        len({n for pair in similarities for n in pair if not wordings[n].settled})
    )
    bridges = likeliest_bridges(wordings, similarities)
    asked: set[_Listing] = set()
    partitions: list[Partition] = []
    failures: Counter[int] = Counter()

    groups, doubts = weigh(wordings, bridges, partitions)
    for rounds_left in range(MAX_ROUNDS, 0, -1):
        if not (room := limit - len(asked)):
            break
        offers = list(_offers(wordings, _discounted(doubts, failures), asked))[:room]
        # The first round leaves out nothing, however unlikely.
        listings = _worthwhile(offers, room / rounds_left) if asked else [o[1] for o in offers]
        if not listings:
            break
        asked.update(listings)
        judgements = await ask(
            [Comparison("partition", tuple(wordings[n].shown for n in shown)) for shown in listings]
        )
        for shown, (parts, *_) in zip(listings, judgements, strict=True):
            if parts and not _sweeping([wordings[n] for n in shown], parts):
                partitions.append(dict(zip(shown, parts, strict=True)))
            else:
                failures.update(shown)
        groups, doubts = weigh(wordings, bridges, partitions)
    return groups


def _sweeping(shown: Sequence[Wording], parts: Sequence[int]) -> bool:
    """One part for a long list of steps that are plainly not all one: the judge has not compared
    them, and may be obeying one of them. A second request would only get the same reply."""
    if len(shown) < SWEEPING_STEPS or len(set(parts)) > 1:
        return False
    unlikely = (a.kind != b.kind or bool(a.traces & b.traces) for a, b in combinations(shown, 2))
    return sum(unlikely) >= SWEEPING_PAIRS


def _discounted(doubts: dict[Edge, float], failures: Counter[int]) -> dict[Edge, float]:
    """A step that spoils every reply must not use up the limit."""
    if not failures:
        return doubts
    return {(a, b): doubt / 2 ** (failures[a] + failures[b]) for (a, b), doubt in doubts.items()}


def _offers(
    wordings: Sequence[Wording], doubts: Mapping[Edge, float], asked: Collection[_Listing]
) -> Iterator[tuple[float, _Listing]]:
    """Never a listing twice: its stored judgement would answer, and count as a second opinion."""
    for doubt, members in pack(doubts):
        members.sort(key=lambda n: (wordings[n].kind, n))
        turns = (tuple(members[n:] + members[:n]) for n in range(len(members)))
        if listing := next((turn for turn in turns if turn not in asked), None):
            yield doubt, listing


def _worthwhile(offers: Sequence[tuple[float, _Listing]], due: float) -> list[_Listing]:
    """`due` of them cannot wait, if the limit is to be of use before the rounds run out."""
    return [
        listing
        for rank, (doubt, listing) in enumerate(offers)
        if doubt >= LEAST_DOUBT and (rank < due or doubt >= LEAST_SHARE * offers[0][0])
    ]


def pack(doubts: Mapping[Edge, float]) -> list[tuple[float, list[int]]]:
    """Sets of wordings that share none, each with the doubt inside it, the greatest first."""
    near: dict[int, dict[int, float]] = defaultdict(dict)
    for (a, b), doubt in doubts.items():
        near[a][b] = near[b][a] = doubt
    used: set[int] = set()
    seeds = (
        pair for pair in sorted(doubts, key=lambda pair: -doubts[pair]) if used.isdisjoint(pair)
    )
    packed = []
    while (request := _fill(near, seeds, used))[1]:
        packed.append(request)
    return sorted(packed, reverse=True)


def _fill(
    near: Mapping[int, Mapping[int, float]], seeds: Iterator[Edge], used: set[int]
) -> tuple[float, list[int]]:
    members: list[int] = []
    gains: dict[int, float] = defaultdict(float)
    total = 0.0
    while len(members) < MAX_SHOWN:
        if gains:
            joining: tuple[int, ...] = (max(gains, key=gains.__getitem__),)
        elif len(members) + 2 > MAX_SHOWN or not (joining := next(seeds, ())):
            break
        for wording in joining:
            members.append(wording)
            used.add(wording)
            total += gains.pop(wording, 0)
            for other, doubt in near[wording].items():
                if other not in used:
                    gains[other] += doubt
    return total, members
