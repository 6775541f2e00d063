"""A whole proof as a tree, with each claim's weight and attestation."""

from collections import defaultdict, deque
from collections.abc import Iterator

from rich.console import Group
from rich.text import Text
from rich.tree import Tree

from reasoning_consensus.audit.narrative import provenance
from reasoning_consensus.audit.wording import figure, models
from reasoning_consensus.cli.render.terminal import plain
from reasoning_consensus.records.results import Bundle, Claim, Proof, Result

_DEPTH = 6  # a deeper branch goes on in a tree of its own, where it has the width
_PASSAGE_CHARACTERS = 100


def origin_of(fact: Claim, limit: int | None) -> str:
    """`limit` cuts each passage short, and leaves out those that the fact only quotes."""
    quotes = (
        "" if limit and passage.match == "quoted" else f': "{plain(passage.text, limit=limit)}"'
        for passage in fact.contradicts or fact.passages or ()
    )
    return "; ".join(phrase + next(quotes, "") for phrase in provenance(fact).phrases)


def _text(claim: Claim) -> str:
    return "(REJECTED) " * claim.rejected + claim.text


class ProofTrees:
    def __init__(self, result: Result, proof: Proof) -> None:
        self._scored = result.traces_scored
        self._claims = result.claims_as_in(proof)
        used = set(proof.bundles)
        self._support = {bundle.target: bundle for bundle in result.bundles if bundle.id in used}
        self._defeats = defaultdict(list)
        for bundle in result.bundles:
            if bundle.kind == "defeat" and not bundle.dropped:
                self._defeats[bundle.target].append(bundle)
        self._numbers: dict[str, int] = {}
        self._roots = deque(self._support[proof.claims[0]].premises)  # the answer's conclusion

    def __iter__(self) -> Iterator[Tree]:
        while self._roots:
            yield self._tree(self._roots.popleft(), depth=1)

    def _tree(self, id: str, depth: int) -> Tree:
        claim, bundle = self._claims[id], self._support[id]
        about = [f"id {id}"]
        if claim.passages is not None:
            about.append(origin_of(claim, _PASSAGE_CHARACTERS))
        lines = self._heading(claim), *self._backing(claim, bundle), plain(", ".join(about), "dim")
        tree = Tree(Group(*lines), guide_style="dim")
        for premise in bundle.premises:
            if premise in self._numbers:
                tree.add(self._heading(self._claims[premise], " (see its own entry)", limit=60))
            elif depth >= _DEPTH and self._support[premise].premises:
                tree.add(self._heading(self._claims[premise], " (continued below)", limit=60))
                self._roots.append(premise)
            else:
                tree.children.append(self._tree(premise, depth + 1))
        for defeat in self._defeats[id]:
            objection = " AND ".join(_text(self._claims[premise]) for premise in defeat.premises)
            who = plain(f"objection raised in {self._attestation(defeat)}", "dim")
            ids = plain(f"id {', '.join(defeat.premises)}", "dim")
            tree.add(Group(plain(f"UNLESS {objection}", "red"), who, ids))
        return tree

    def _heading(self, claim: Claim, note: str = "", limit: int | None = None) -> Text:
        number = self._numbers.setdefault(claim.id, len(self._numbers) + 1)
        return Text.assemble(
            (f"[{number}] ", "bold"), plain(_text(claim), limit=limit), (note, "dim")
        )

    def _backing(self, claim: Claim, bundle: Bundle) -> Iterator[Text]:
        yield plain(
            f"{claim.type}, weight {figure(claim.weight)}, in {self._attestation(claim)}", "dim"
        )
        if not bundle.premises:
            if claim.type == "Conclusion":
                yield Text("given with no reason", "yellow")
            return
        size = len(bundle.premises)
        source = "the claim below" if size == 1 else f"the {size} claims below together"
        same = bundle.traces == claim.traces > 1
        who = f"all {bundle.traces} of them" if same else self._attestation(bundle)
        lone = bundle.traces == 1 < self._scored
        yield plain(f"inferred from {source} in {who}", "yellow" if lone else "cyan")

    def _attestation(self, part: Claim | Bundle) -> str:
        return f"{part.traces}/{self._scored} traces: {models(part.models)}"
