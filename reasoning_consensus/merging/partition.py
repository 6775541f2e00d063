"""The default strategy: each request partitions a few wordings, chosen where doubt is greatest."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from reasoning_consensus.merging.linkage import Edge, Group
from reasoning_consensus.merging.packing import pack
from reasoning_consensus.merging.rounds import AskRound
from reasoning_consensus.merging.votes import Partition, likeliest_bridges, weigh
from reasoning_consensus.merging.wordings import Wording
from reasoning_consensus.records.judgements import Comparison

_Listing = tuple[int, ...]  # the wordings of one request, in the order shown

MAX_ROUNDS = 12  # each waits for the one before
SPARE_REQUESTS = 2  # a few new wordings still have many existing claims to meet
REQUESTS_PER_WORDING = 0.15  # room to show each about twice; more gains little
LEAST_DOUBT = 0.03  # pairs of steps that a request must be expected to put right
LEAST_SHARE = 0.5  # of the round's best request; a lesser one waits, and may prove needless
SWEEPING_STEPS, SWEEPING_PAIRS = 8, 3  # under these, one part may well be the truth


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
        for shown, (parts, _) in zip(listings, judgements, strict=True):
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
    """Never a listing twice: its stored verdict would answer, and count as a second opinion."""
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
