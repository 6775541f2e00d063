"""Who does what to whom, as far as the order of words shows it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, combinations, pairwise

from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.arrangements import PASSIVE, Clauses, is_participle
from reasoning_consensus.text.meaning.tokens import Token, stem, terms_after

Slot = tuple[str, bool, int]  # a key, whether in the given clause, and which occurrence there

_EDGE = Token("function", ".", ".")
_LIST_MARKS = (",", "and", "or")
_UNORDERED = lexicon.DETERMINERS | lexicon.FILLERS | {"then"}
_UNLINKING = _UNORDERED | lexicon.MODALS | {"not", "no", "do", "does", "did"}
_VERB_LINKS = dict.fromkeys(lexicon.COPULAS, "is") | dict.fromkeys(("has", "have", "had"), "has")
_TURNING = {"by", "for", "from", "against"}  # after a verb, these make its object something else
_LIKE_LINKS = (  # as in "the courts of Ohio" and "the courts in Ohio"
    {"of", "in", "at", "on"},
    {"of", "for", "to"},
    {"of", "is", "as"},
    {"of", "has", "with"},
)
_SUBJECT_FORMS = {"him": "he", "them": "they", "us": "we"}
_SYMMETRIC = frozenset(map(stem, lexicon.SYMMETRIC)) | {"=", "iff", "while", "whereas", ";", "but"}
_LONGEST_EXCHANGE = 60  # words: the search takes cubic time


@dataclass(frozen=True, slots=True, kw_only=True)
class Roles:
    written: tuple[str, ...]  # the keys as they came, less articles and the like
    places: dict[Slot, int]  # in order
    parties: frozenset[Slot]
    relations: frozenset[Slot]  # it matters on which side of these a party stands
    equated: tuple[frozenset[str], frozenset[str]]  # the two sides of an equation
    subject: Slot | None  # None where the sentence could be turned round
    restrictions: frozenset[str]  # the term after each "who", as in "everyone who pays enters"
    doing: frozenset[tuple[str, str]]  # neighbouring terms, as in "tenant owes"
    undergoing: frozenset[tuple[str, str]]  # as in "tenant is owed"
    links: dict[tuple[str, str], str]  # what stands between two neighbouring terms: "of", "by"
    transitive: frozenset[tuple[str, str]]  # a verb and the term after it, as in "hit the guard"
    relative: frozenset[tuple[str, str]]  # a term and the verb after it, as in "the guard hit"


def read_roles(written: Sequence[Token], clauses: Clauses) -> Roles:
    tokens = _with_equations(clauses.given + clauses.main)
    keys = [token.key for token in tokens]
    totals, seen = Counter(keys), Counter[tuple[str, bool]]()
    places, parties, relations = {}, set(), set()
    for place, (before, token, after) in enumerate(_windows(tokens)):
        key = token.key, place < len(clauses.given)
        seen[key] += 1
        slot = (*key, seen[key])
        if token.is_term:
            parties.add(slot)
        if _is_relation(before, token, after) and (token.is_term or totals[token.key] == 1):
            relations.add(slot)
        if slot in parties or slot in relations:
            places[slot] = place

    equals = keys.index("=") if "=" in keys else 0
    left, right = (
        {t.key for t in side if t.is_term} for side in (tokens[:equals], tokens[equals:])
    )
    reversible = any(t.text in lexicon.SYMMETRIC or t.key in ("=", "is", "passive") for t in tokens)
    first = next((slot for slot in places if slot in parties), None)
    links = dict(_links(clauses.given)) | dict(_links(clauses.main))
    adverbs = {word.key for before, word, _ in _windows(tokens) if _is_adverb(before, word)}
    unlinked = [pair for pair, link in links.items() if not link and adverbs.isdisjoint(pair)]
    verbs = {token.key for token in tokens if token.kind == "word" and is_finite(token)}
    return Roles(
        written=tuple(
            _SUBJECT_FORMS.get(token.key, token.key)
            for token in _with_equations(written)
            if token.is_term or token.key not in _UNORDERED
        ),
        places=places,
        parties=frozenset(parties),
        relations=frozenset(relations),
        equated=(frozenset(left - right), frozenset(right - left)),
        subject=None if reversible or clauses.link else first,
        restrictions=frozenset(terms_after(("who", "that"), tokens)),
        doing=frozenset(
            (before.key, token.key)
            for before, token, after in _windows(tokens)
            if is_finite(token) and (after.is_term or after.key in lexicon.DETERMINERS)
        ),
        undergoing=frozenset(_undergoing(tokens)),
        links=links,
        transitive=frozenset(pair for pair in unlinked if pair[0] in verbs),
        relative=frozenset(pair for pair in unlinked if pair[1] in verbs),
    )


def parties_swapped(a: Roles, b: Roles) -> bool:
    return (
        _voice_changed(a, b)
        or _relinked(a, b)
        or _object_acts(a, b)
        or _object_acts(b, a)
        or _owner_changed(a, b)
        or _restriction_changed(a, b)
        or _mirrored(a, b)
        or _rearranged(a, b)
        or _subjects_exchanged(a, b)
        or _shifted(a, b)
        or _shifted(b, a)
        or _exchanged(a.written, b.written)
    )


def _voice_changed(a: Roles, b: Roles) -> bool:
    return bool(a.doing & (b.undergoing - a.undergoing) or b.doing & (a.undergoing - b.undergoing))


def _relinked(a: Roles, b: Roles) -> bool:
    """ "Paid the agent", "paid by the agent" and "paid for the agent" are three things."""
    for pair in a.links.keys() & b.links.keys():
        links = {a.links[pair], b.links[pair]}
        if "" in links:
            if links & _TURNING and pair in a.transitive | b.transitive:
                return True
        elif len(links) > 1 and not any(links <= alike for alike in _LIKE_LINKS):
            return True
    return False


def _object_acts(a: Roles, b: Roles) -> bool:
    """ "The man who hit the guard", and "the man whom the guard hit"."""
    turned = {(noun, verb) for verb, noun in a.transitive - b.transitive}
    return a.parties == b.parties and not turned.isdisjoint(b.relative - a.relative)


def _owner_changed(a: Roles, b: Roles) -> bool:
    """ "Mia is the mother of Zoe", and "the mother of Mia is Zoe"."""
    in_a, in_b = ({pair for pair, link in r.links.items() if link == "of"} for r in (a, b))
    turned = {r.links.get(pair[::-1]) for r, pairs in ((b, in_a), (a, in_b)) for pair in pairs}
    if a.parties != b.parties or "has" in turned:
        return False  # "the mass of the block is 5 kg", and "the block has a mass of 5 kg"
    if "as" in turned:
        return True  # "Mia has Zoe as her mother"
    return not {thing for thing, _ in in_a - in_b}.isdisjoint(thing for thing, _ in in_b - in_a)


def _restriction_changed(a: Roles, b: Roles) -> bool:
    differ = a.restrictions - b.restrictions and b.restrictions - a.restrictions
    return bool(differ) and a.parties == b.parties


def _mirrored(a: Roles, b: Roles) -> bool:
    """One says x R y and the other y R x. Moving a phrase whole never does that."""
    # Where one repeats a word more than the other, its occurrences cannot be paired off.
    # Unless that is all that differs: "Ann told Raj that Raj won", "Raj told Ann that Ann won".
    uneven = a.parties ^ b.parties
    only_repeats = len(a.parties) == len(b.parties) and all(n > 1 for _, _, n in uneven)
    unclear = () if only_repeats else {key for key, _, _ in uneven}
    shared = [(s, b.places[s]) for s in a.places if s in b.places and s[0] not in unclear]
    if all(first[1] < second[1] for first, second in pairwise(shared)):
        return False
    parties = [place if slot in a.parties else None for slot, place in shared]
    latest = accumulate((-1 if place is None else place for place in parties), max)
    earliest = accumulate((float("inf") if p is None else p for p in reversed(parties)), min)
    return any(
        before > place > after and slot in a.relations and slot in b.relations
        for (slot, place), before, after in zip(shared, latest, [*earliest][::-1], strict=True)
    )


def _shifted(a: Roles, b: Roles) -> bool:
    """One says x R y and the other y R z."""
    only_a, only_b = a.parties - b.parties, b.parties - a.parties
    if not (only_a and only_b):
        return False
    in_a, in_b = ([slot for slot in r.places if slot in r.parties] for r in (a, b))
    return (
        set(in_a[: len(only_a)]) == only_a
        and set(in_b[-len(only_b) :]) == only_b
        and any(
            a.places[slot] < a.places[in_b[0]] and slot in b.relations
            for slot in a.relations
            if in_b[0] in a.places
        )
    )


def _exchanged(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """The wording is the same, but two phrases have changed places around a third."""
    if len(a) != len(b) or a == b or sorted(a) != sorted(b):
        return False
    differing = [at for at in range(len(a)) if a[at] != b[at]]
    start, end = differing[0], differing[-1] + 1
    if end - start > _LONGEST_EXCHANGE:
        return False
    pivots = [
        a[i:j]
        for i, j in combinations(range(start + 1, end), 2)
        if a[j:end] + a[i:j] + a[start:i] == b[start:end]
    ]
    around = {*a[:start], *a[end:]}
    return bool(pivots) and not any(_commutes(pivot, around) for pivot in pivots)


def _commutes(pivot: tuple[str, ...], around: set[str]) -> bool:
    """It is a symmetric relation, or joins the items of a list."""
    if not _SYMMETRIC.isdisjoint(pivot) and len(set(pivot) - lexicon.FUNCTION_WORDS) <= 1:
        return True
    if len(pivot) == 1 and pivot[0] in around and pivot[0] in ("on", "in", "at"):
        return True  # "on Monday on the radio"
    if around.union(pivot).isdisjoint(("and", "or")) or set(pivot).isdisjoint(_LIST_MARKS):
        return False
    # The second case is "red wine and red meat", where the shared word did not move.
    return {pivot[0], pivot[-1]} <= {*_LIST_MARKS} or around.union(_LIST_MARKS).issuperset(pivot)


def _rearranged(a: Roles, b: Roles) -> bool:
    """An equation's sides may change places, but only whole."""
    (a_left, a_right), (b_left, b_right) = a.equated, b.equated
    return bool(a_left & b_right and a_right & b_left and (a_left & b_left or a_right & b_right))


def _subjects_exchanged(a: Roles, b: Roles) -> bool:
    """Each one's subject comes later in the other, whatever the verbs between them."""
    if not a.subject or not b.subject:
        return False
    return _relates(a, a.subject, b.subject) and _relates(b, b.subject, a.subject)


def _relates(roles: Roles, subject: Slot, other: Slot) -> bool:
    start, end = roles.places[subject], roles.places.get(other, 0)
    return any(start < roles.places[slot] < end for slot in roles.relations & roles.parties)


def _links(tokens: Sequence[Token]) -> Iterator[tuple[tuple[str, str], str]]:
    """Neighbouring terms, where only a preposition, an "is" or a "has" may link them."""
    places = [at for at, token in enumerate(tokens) if token.is_term]
    for start, end in pairwise(places):
        between = [t.key for t in tokens[start + 1 : end] if t.key not in _UNLINKING]
        if is_participle(tokens[end].text):
            between = [key for key in between if key not in _VERB_LINKS]
        if len(between) <= 1 and all(
            k in lexicon.PREPOSITIONS or k in _VERB_LINKS for k in between
        ):
            link = "".join(between)
            yield (tokens[start].key, tokens[end].key), _VERB_LINKS.get(link, link)


def _windows(tokens: Sequence[Token]) -> Iterator[tuple[Token, Token, Token]]:
    padded = [_EDGE, *tokens, _EDGE]
    return zip(padded, padded[1:], padded[2:], strict=False)


def _with_equations(tokens: Sequence[Token]) -> list[Token]:
    """Tell the "is" of "Paris is the capital", which reads both ways, from "a cat is a pet"."""
    result = []
    for _, token, after in _windows(tokens):
        if token.key in lexicon.COPULAS:
            key = "=" if after.key == "the" or after.kind == "number" else "is"
            token = Token("function", key, key)
        result.append(token)
    return result


def _is_relation(before: Token, token: Token, after: Token) -> bool:
    if lexicon.SYMMETRIC.intersection((before.text, token.text, after.text)):
        return False
    if after == PASSIVE:
        return False
    if before.key in _LIST_MARKS and after.key in _LIST_MARKS:
        return False
    return token.is_term or token.key in lexicon.DIRECTED


def _is_adverb(before: Token, word: Token) -> bool:
    """ "Exactly" is one, and "the family" is none."""
    is_noun = word.kind != "word" or before.key in lexicon.DETERMINERS
    return word.text.endswith("ly") and not is_noun


def is_finite(verb: Token) -> bool:
    return verb.text.endswith(("s", "ed")) or verb.text in lexicon.IRREGULAR_VERBS


def _undergoing(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    last_term = ""
    for before, token, _ in _windows(tokens):
        if before == PASSIVE:
            yield last_term, token.key
        if token.is_term:
            last_term = token.key
