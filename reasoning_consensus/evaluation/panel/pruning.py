"""Which panels are worth trying. There are too many to try them all, so the search is greedy."""

import math
from collections.abc import Callable, Iterable, Iterator

from reasoning_consensus.evaluation.panel.polling import Seats, reseated

Score = Callable[[Seats], float]
Price = Callable[[Seats], tuple[float, float]]  # what counts, and then what breaks a tie

_RUNGS = (1, 2, 3, 5, 10, 20, 50, 100)  # the numbers of one model's samples that are tried
_SLIGHT = 0.002  # added to each loss, so that of cuts that lose next to nothing the largest wins


def alone(full: Seats) -> Iterator[Seats]:
    """Each model by itself, with each number of samples."""
    nobody = (0,) * len(full)
    for model, most in enumerate(full):
        while most:
            yield reseated(nobody, model, most)
            most = _fewer(most)


def pruned(full: Seats, score: Score, price: Price) -> Iterator[Seats]:
    """From the full panel down to one sample, each time by the cut that loses least for what it
    saves. Growing a panel would stall instead, since a second voter cannot outvote the first."""
    panel = full
    yield panel
    while sum(panel) > 1:
        cuts = (reseated(panel, model, _fewer(most)) for model, most in enumerate(panel) if most)
        _, panel = min((_regret(panel, cut, score, price), cut) for cut in cuts if any(cut))
        yield panel


def frontier(panels: Iterable[Seats], score: Score, price: Price) -> list[Seats]:
    """Those that beat every cheaper one, the cheapest first."""
    kept: list[Seats] = []
    for panel in sorted(panels, key=lambda panel: (price(panel)[0], -score(panel), price(panel))):
        if not kept or score(panel) > score(kept[-1]):
            kept.append(panel)
    return kept


def _fewer(samples: int) -> int:
    return max((rung for rung in _RUNGS if rung < samples), default=0)


def _regret(panel: Seats, cut: Seats, score: Score, price: Price) -> list[float]:
    """A gain counts as no loss. Most are luck, and chasing them would fit these questions only."""
    loss = max(0, score(panel) - score(cut)) + _SLIGHT
    savings = (before - after for before, after in zip(price(panel), price(cut), strict=True))
    return [loss / saving if saving > 0 else math.inf for saving in savings]
