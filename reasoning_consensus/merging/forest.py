"""Groups of wordings as a verifier sees them: each is shown by one member, its representative."""

from collections import defaultdict
from collections.abc import Sequence

from reasoning_consensus.merging.linkage import Edge, Group
from reasoning_consensus.merging.rule_judge.statement import Polarity, polarity
from reasoning_consensus.merging.wordings import Wording


class Forest:
    """At first, a group for each kind of step in an existing cluster, and for each new wording."""

    def __init__(self, wordings: Sequence[Wording]) -> None:
        self._wordings = wordings
        self._parent = list(range(len(wordings)))
        self.groups: dict[int, Group] = {}
        self.traces: dict[int, set[str]] = {}
        self._polarities: dict[int, set[Polarity]] = {}

        settled = defaultdict(list)
        for number, entry in enumerate(wordings):
            if entry.settled:
                settled[entry.settled.cluster, entry.kind].append(number)
            else:
                self._plant(Group(new=[number]))
        for (cluster, _), members in settled.items():
            self._plant(Group(cluster, members))

    def representative(self, wording: int) -> int:
        while (parent := self._parent[wording]) != wording:
            self._parent[wording] = self._parent[parent]
            wording = parent
        return wording

    def can_join(self, a: int, b: int) -> bool:
        """`a` and `b` are representatives. Whatever a verifier says, existing clusters are never
        fused, and no statement joins its plain denial."""
        if a == b or (self.groups[a].cluster and self.groups[b].cluster):
            return False
        fewer, more = sorted((self._polarities[a], self._polarities[b]), key=len)
        return all((words, not is_denied) not in more for words, is_denied in fewer)

    def join(self, a: int, b: int, bridge: Edge) -> tuple[int, int]:
        """Returns the representative that stays, then the other."""
        kept, lost = sorted((a, b), key=self._standing)
        group, other = self.groups[kept], self.groups.pop(lost)
        group.new += other.new
        group.bridges += [*other.bridges, bridge]
        self.traces[kept] |= self.traces.pop(lost)
        self._polarities[kept] |= self._polarities.pop(lost)
        self._parent[lost] = kept
        return kept, lost

    def _plant(self, group: Group) -> None:
        members = group.settled + group.new
        root = min(members, key=self._standing)
        self.groups[root] = group
        self.traces[root] = set().union(*(self._wordings[n].traces for n in members))
        self._polarities[root] = {polarity(self._wordings[n].text) for n in members}
        for member in members:
            self._parent[member] = root

    def _standing(self, wording: int) -> tuple[bool, int, int]:
        """A settled wording comes first, then the one that most traces use."""
        entry = self._wordings[wording]
        return not entry.settled, -len(entry.traces), wording
