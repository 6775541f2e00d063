"""Split a sentence into the claims that it makes, where each part can stand alone.

Models that agree on one thing seldom say the same second thing beside it, so whole sentences hide
most of their agreement.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from reasoning_consensus.extraction.excerpts import Excerpt
from reasoning_consensus.extraction.rules.clauses import Clause, read_clause
from reasoning_consensus.extraction.rules.discourse import (
    NO_STEP,
    OPERATION,
    Role,
    is_intent,
    turn_of,
)
from reasoning_consensus.extraction.rules.rewording import Cue
from reasoning_consensus.text.sentences import Span
from reasoning_consensus.text.subjects import both_claims, predication, shared_subject, with_subject
from reasoning_consensus.text.words import has_verb

_SO = re.compile(
    r"(?:[,;] (?:and )?| and )(?:so(?! (?:that|long|far|on|as|much|many|is|does|do|are)\b|-)"
    r"|therefore|thus|hence|consequently)\b,? "
    r"|, (?:which (?:means|implies|shows)|meaning|implying)(?: that)? |, (?=making the )"
)
_BECAUSE = re.compile(
    r"(?<!\bnot)(?<!just)(?<!only)(?<!merely)(?<!simply)(?<!solely)(?<!partly)(?<!\bis)(?<!\bbut)"
    r"(?<!\band)(?<!\bor)(?:,? because(?! of\b)|, since|, as(?! (?:well|if|long|in|per|\w+ed)\b)) "
)
_OTHER_REASON = re.compile(r"\b(?:but|rather) because\b")  # "not because Y, but because Z"
_SINCE = re.compile(r"\b(?:since|because(?! of\b)|given that|as(?= the\b)) ", re.IGNORECASE)
_ALTHOUGH = re.compile(r"\b(?:although|even though|though|while it is true that) ", re.IGNORECASE)
_CLAUSE_COMMA = re.compile(r", (?!and |or |but |which |who |where )")
_AND = re.compile(r"; |, (?=but |and )|, (?:while|whereas) ")
_LEAD_IN = re.compile(r"(?::\**+\s|,[ ]*+\r?\n)\s*+")
_EQUATION = re.compile(r"(?:(?![a-z]{4,} [a-z]{2,} )[^=≈≡]){1,300}(?:[=≈≡]|\\approx|\\equiv)")
_CONDITION = re.compile(r"\b(?:if|when|case|suppos|assum)|^for\b", re.IGNORECASE)
_EMPTY_LEAD = re.compile(
    r"(?:(?:this|that|which|it|we|I|the (?:\w+ )?(?:equation|expression)) (?:\w+ )?"
    r"(?:becomes|(?:simplifies|reduces|leads) to|gives(?: us)?|yields|get|have|obtain|find"
    r"|write))?[:.]?",
    re.IGNORECASE,
)
_BARE_AND = re.compile(r",? (?:and|but) ")
_OWN_SUBJECT = re.compile(r"(?:The|An?|His|Her|Its|Their|All|Both) ")
_SEQUELS = {
    "making": "makes", "causing": "causes", "resulting": "results", "leading": "leads",
    "leaving": "leaves", "giving": "gives", "allowing": "allows", "indicating": "indicates",
    "suggesting": "suggests", "preventing": "prevents", "creating": "creates",
    "reducing": "reduces", "increasing": "increases", "violating": "violates",
    "consisting": "consists", "including": "includes", "such as": "includes",
}  # fmt: skip
_REMARK = re.compile(
    r", which (?=(?:(?:also|then|\w+ly) )?(?:(?P<plural>are|were|have|do)|was|had|did|can|cannot"
    r"|could|will|would|may|must|(?!his |its |this )[a-z]+s) )"
    rf"|, (?:thereby |thus )?(?P<sequel>{'|'.join(_SEQUELS)}) "
)

_HYPOTHESIS = re.compile(r"(?:Let\S* (?:us )?)?(?:If|Suppose|Assum\w+|Case)\b", re.IGNORECASE)
_SUBORDINATION = re.compile(
    r"(?<!\d),|,(?! ?\d)|\b(?:that|either|whether|when|where|because|since|not only)\b"
)
# Such a clause stands outside any "if" or "that" of the clause before it.
_ON_THE_ARGUMENT = re.compile(
    r"(?:This|That|We)(?: \w+)? (?:(?:does|do|can)(?: ?not|n?['’]t) (?:\w+ )?"
    r"(?:mean|imply|tell|say|know|have|give|provide|conclude|determine)|have no|know nothing)"
)
_EMBEDS = re.compile(r"\b(?:that|just|merely)\b")  # a reason may belong to the inner clause
_RESUMES = re.compile(r", (?:is|are|was|were|has|have|will|would|can|must)\b")  # after a remark
_BRIEF_ASIDE = re.compile(r"[^,]{1,30}, (?:and|then) ")
_LONGEST_SPLIT = 1_000  # characters; a longer sentence is a loop or data, and stays whole


class ClauseSplitter:
    def __init__(self, passage: Excerpt, choices: Sequence[str]) -> None:
        self._text, self._masked, self._choices = passage.text, passage.masked, tuple(choices)
        self._long_choices = [choice[1:].rstrip(". ") for choice in choices if has_verb(choice)]
        self._supposing = False  # whether the last sentence set up a hypothetical case
        self._latest = Clause("", (0, 0), Cue.NONE, Role.FILLER)

    def split(self, sentence: Span) -> list[Clause]:
        """The clauses of the next sentence. A premise comes first, unless it has a pronoun."""
        whole = self._clause(*sentence)
        # A choice's own "because", quoted with the verdict, is no reasoning of the trace's.
        is_quote = whole.role is Role.VERDICT and any(c in whole.text for c in self._long_choices)
        is_data = whole.text.startswith("|") or sentence[1] - sentence[0] > _LONGEST_SPLIT
        is_claim = whole.role not in (Role.PLAN, Role.OBJECTION, Role.GUESS)
        if is_quote or is_data:
            clauses = [whole]
        else:
            clauses = self._at_lead_in(whole) or (self._split(whole) if is_claim else [whole])
        self._supposing = bool(_HYPOTHESIS.match(whole.text))
        return list(self._placed(clauses, sentence))

    def _placed(self, clauses: Sequence[Clause], sentence: Span) -> Iterator[Clause]:
        """With their place in the trace, and with a name for each pronoun that plainly has one."""
        is_paragraph = self._text.count("\n", self._latest.span[1], sentence[0]) > 1
        number, paragraph = self._latest.sentence + 1, self._latest.paragraph + is_paragraph
        turn = turn_of(self._text[slice(*sentence)])
        for clause in clauses:
            is_next = self._latest.role is Role.CLAIM and self._latest.span[1] <= clause.span[0]
            text = with_subject(clause.text, self._latest.text) if is_next else clause.text
            self._latest = replace(
                clause, text=text, sentence=number, paragraph=paragraph, turn=turn
            )
            turn = None
            yield self._latest

    def _split(self, whole: Clause) -> list[Clause]:
        return (
            self._at_so(whole)
            or self._at_since(whole)
            or self._at_although(whole)
            or self._at_because(whole)
            or self._at_and(whole)
            or self._at_aside(whole)
            or self._at_remark(whole)
            or self._at_bare_and(whole)
            or [whole]
        )

    def _at_lead_in(self, whole: Clause) -> list[Clause]:
        """A line of working, apart from the words that only say how it was reached."""
        if not (joint := _LEAD_IN.search(self._masked, *whole.span)):
            return []
        lead = self._clause(whole.span[0], joint.start() + 1)
        working = self._clause(joint.end(), whole.span[1])
        is_complete = working.role is Role.CLAIM and _EQUATION.match(working.text)
        if not is_complete or _CONDITION.search(lead.text):
            return []
        working = replace(working, cue=Cue.CONTINUED if lead.cue is not Cue.INFERRED else lead.cue)
        if is_intent(lead.text) or OPERATION.search(lead.text):
            return [replace(lead, role=Role.PLAN), working]
        return [working] if _EMPTY_LEAD.fullmatch(lead.text) else []

    def _at_so(self, whole: Clause) -> list[Clause]:
        for joint in reversed(list(_SO.finditer(self._masked, *whole.span))):
            premise, result = self._around(joint, whole)
            is_safe = premise.can_lead and result.can_follow
            if result.role is Role.VERDICT or (is_safe and not premise.supposes):
                drawn = self._split(replace(result, cue=Cue.NONE))
                if not any(part.follows and part.cue is not Cue.REMARKS for part in drawn):
                    drawn[0] = replace(drawn[0], follows=True)
                return [*self._split(premise), *drawn]
        return []

    def _at_because(self, whole: Clause) -> list[Clause]:
        if not (joint := _BECAUSE.search(self._masked, *whole.span)):
            return []
        result, reason = self._around(joint, whole)
        if _OTHER_REASON.search(whole.text):
            return []
        is_safe = result.can_lead and reason.stands_alone
        if result.role is Role.VERDICT or (is_safe and not result.supposes):
            return [*self._split(reason), *self._drawn(result)]
        is_open = result.supposes or _EMBEDS.search(result.text)
        if reason.can_follow and result.can_lead and not is_open:
            return [*self._split(result), replace(reason, cue=Cue.EXPLAINS)]  # after its noun
        return []

    def _at_since(self, whole: Clause) -> list[Clause]:
        if not (parts := self._fronted(_SINCE, whole)):
            return []
        reason, result = parts
        return [*self._split(reason), *self._drawn(replace(result, cue=whole.cue))]

    def _drawn(self, result: Clause) -> list[Clause]:
        """The claims of a result, the first of which follows from the clause before."""
        first, *rest = self._at_remark(result) or self._at_bare_and(result) or [result]
        return [replace(first, follows=True), *rest]

    def _at_although(self, whole: Clause) -> list[Clause]:
        if not (parts := self._fronted(_ALTHOUGH, whole)):
            return []
        concession, main = parts
        cue = main.cue if main.cue is Cue.INFERRED else whole.cue
        return [replace(concession, role=Role.OBJECTION), *self._split(replace(main, cue=cue))]

    def _fronted(self, word: re.Pattern[str], whole: Clause) -> tuple[Clause, Clause] | None:
        """Y and X of "<word> Y, X", if it is plain which comma parts them."""
        opener = word.search(self._masked, *whole.span) if word.match(whole.text) else None
        if not opener:
            return None
        commas = list(_CLAUSE_COMMA.finditer(self._masked, opener.end(), whole.span[1]))
        for comma in commas:
            fronted = self._clause(opener.end(), comma.start())
            main = self._clause(comma.end(), whole.span[1])
            is_plain = len(commas) == 1 or main.cue is Cue.INFERRED
            is_safe = is_plain and fronted.can_lead and main.can_follow
            if fronted.role not in NO_STEP and (is_safe or main.role is Role.VERDICT):
                return fronted, main
        return None

    def _at_and(self, whole: Clause) -> list[Clause]:
        if not (joint := _AND.search(self._masked, *whole.span)):
            return []
        first, second = self._around(joint, whole)
        is_open = first.supposes or _SUBORDINATION.search(first.text)
        is_outside = not is_open or _ON_THE_ARGUMENT.match(second.text)
        is_safe = is_outside and first.can_lead and second.can_follow
        if second.role is Role.VERDICT or (is_safe and first.role is not Role.ELIMINATION):
            return [*self._split(first), *self._split(second)]
        return []

    def _at_aside(self, whole: Clause) -> list[Clause]:
        """ "Ann, who signed, is bound" says two things of Ann."""
        if whole.role is not Role.CLAIM or not (claims := both_claims(whole.text)):
            return []
        aside, main = (replace(whole, text=text) for text in claims)
        return [replace(aside, cue=Cue.NONE, follows=False), main]

    def _at_remark(self, whole: Clause) -> list[Clause]:
        """ "X, which is Y" gives "X" and "This is Y", which leaves as open as it was what is Y."""
        if not (joint := _REMARK.search(self._masked, *whole.span)):
            return []
        head, remark = self._around(joint, whole)
        is_aside = _RESUMES.search(self._masked, joint.end(), whole.span[1])
        is_aside = is_aside or _BRIEF_ASIDE.match(self._masked, joint.end(), whole.span[1])
        if is_aside or head.supposes or not head.can_lead:
            return []
        opening = "These" if joint["plural"] else "This"
        if joint["sequel"]:
            opening += f" {_SEQUELS[joint['sequel']]}"
        return [
            *self._split(head),
            replace(remark.after(opening), cue=Cue.REMARKS, follows=True),
        ]

    def _at_bare_and(self, whole: Clause) -> list[Clause]:
        """Two verbs of one subject, or two plain clauses."""
        if whole.supposes or whole.role is not Role.CLAIM or whole.cue is Cue.EXPLAINS:
            return []
        for joint in islice(_BARE_AND.finditer(self._masked, *whole.span), 3):
            first, second = self._around(joint, whole)
            if subject := shared_subject(first.text, second.text):
                follows = second.cue is Cue.INFERRED
                return [
                    first,
                    replace(second.after(subject), cue=Cue.NONE, follows=follows),
                ]
            is_clause = _OWN_SUBJECT.match(second.text) and predication(second.text)
            if is_clause and predication(first.text) and not _SUBORDINATION.search(first.text):
                return [first, *self._split(second)]
        return []

    def _around(self, joint: re.Match[str], whole: Clause) -> tuple[Clause, Clause]:
        return self._clause(whole.span[0], joint.start()), self._clause(joint.end(), whole.span[1])

    def _clause(self, start: int, end: int) -> Clause:
        return read_clause(self._text, (start, end), self._choices, self._supposing)
