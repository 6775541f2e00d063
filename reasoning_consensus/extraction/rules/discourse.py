"""What a clause does in the argument, told from its wording."""

import re
from collections.abc import Sequence
from enum import Enum, auto

from reasoning_consensus.text.words import has_verb
from reasoning_consensus.verdicts.mentions import Force
from reasoning_consensus.verdicts.reading import find_verdicts
from reasoning_consensus.verdicts.second_thoughts import RETRACTION


class Role(Enum):
    CLAIM = auto()
    FILLER = auto()  # says nothing about the question
    PLAN = auto()
    OBJECTION = auto()  # a consideration that the trace raises against its own line
    ELIMINATION = auto()  # rules a choice out
    GUESS = auto()  # only tried out: "Maybe 36 is prime"
    VERDICT = auto()


class Turn(Enum):
    """How a sentence turns on what came before it."""

    DOUBTS = auto()  # "Wait, ..."
    RETRACTS = auto()  # "No, that is wrong."
    REDOES = auto()  # "Let me redo this."


NO_STEP = (Role.FILLER, Role.GUESS, Role.VERDICT)  # the verdict is the Conclusion's to state

_LET_US = r"let(?:['’]?s| us| me)"
_INTENT = (
    rf"(?:{_LET_US}|(?:we|I)(?:['’]ll| will| shall| (?:first |also |now )?(?:need|want|have) to"
    r"| (?:must|should)(?= first)|(?: am|['’]m|['’]re| are) (?:going|asked|trying) to))"
    r"(?: (?:first|now|also|then|just|carefully|try to)){0,3}"
)
_TASK = (
    r"(?:determine|evaluate|find|calculate|compute|check|consider|analy[sz]e|examine|identify|solve"
    r"|convert|compare|decide|assess|verify|figure|look|review|apply|use|understand|see|work|know)\b"
)
_METHOD_WORD = (
    r"(?:step|steps|by|one|at|a|time|it|this|that|these|the|each|all|of|our|my|your|and"
    r"|about|through|down|out|over|into|to|in|with|again|carefully|logically|systematically|given"
    r"|provided|following|problem|question|options?|choices?|answers?|premises|information|facts"
    r"|situation|scenario|case|code|function|solution|reasoning|analysis|correct|best|final|what"
    r"|possibilit(?:y|ies)|cases|turn|we|know|have|get|is|are|here|here['’]s|why|how|breakdown|explanation|as|follows|above|think"
    rf"|reason|break|go|walk|start|begin|proceed|do|(?:double|re)-\w+|reconsider"
    rf"|calculations?|{_TASK})"
)
_FILLER = re.compile(
    # Talk of method with no subject matter: "Let us work through this carefully."
    rf"(?={_INTENT}|here|think|step|(?:we )?{_TASK}|.*:$)"
    rf"(?:(?:{_INTENT}|{_METHOD_WORD}\b)[ ,-]*+)++\W*+$"
    # Naming a source to consult, without saying what it holds.
    rf"|(?:{_INTENT}|we|I) (?:can )?(?:refer to|consult|draw on|rely on)\b.{{0,120}}"
    r"\b(?:for (?:help|guidance|reference|assistance)|wikipedia|textbooks?|knowledge)\b.{0,40}$"
    # Courtesies and the model's talk of itself.
    r"|(?:sure|certainly|of course|great|yes|no|thanks|thank you|hm+|ok(?:ay)?|wait|done)\W*+$"
    r"|(?:sure|certainly)[,!]|(?:I )?hope (?:this|that)\b|(?:please )?(?:let me know|feel free)\b"
    r"|as an AI\b|I(?:['’]d| would| am|['’]m)(?: be)? (?:happy|glad|sorry)\b|I apologi[sz]e\b"
    r"|(?:(?:that|this)(?: is|['’]s) an? |what an? )?(?:good|great|interesting|tricky) question\b"
    r"|I(?:['’]m| am| feel) (?:\w+ )?(?:sure|confident|certain)"
    r"(?: (?:of|about|in) (?:this|that|it|my|the)(?: one| answer| result)?| now)?\W*+$"
    r"|(?:would you like|do you want) me to\b"
    # Disclaimers.
    r"|\W*+(?:disclaimer\b|(?:this|the above) (?:\w+ )?(?:is not|isn['’]t|does not constitute)"
    r" (?:legal|medical|financial|professional) advice|I(?:['’]m| am) not an? (?:lawyer|attorney)"
    r"|(?:please )?consult (?:with )?(?:an?|your) (?:\w+ )?(?:attorney|lawyer|doctor|professional))"
    r"|[\W_]*+$",
    re.IGNORECASE,
)
# A thinking model's remarks on how its own work is going.
_SELF_TALK = re.compile(
    rf"(?:(?:but|maybe|perhaps|wait a \w+|just to be \w+),? )*+(?:{_INTENT}|(?:we|I) (?:should"
    r"|can|must)|to) "
    r"(?:(?:just|also|quickly) )?(?:(?:double|cross|re)[- ]?check|verify|confirm|make sure|be "
    r"(?:sure|careful)"
    r"|redo|re-?(?:think|read|visit|examine|calculate|compute)|start (?:over|again)|(?:try"
    r"|check) (?:\w+ )?again)"
    r"|(?:(?:I think|I guess|great|good),? )?(?:that|this|it|which|everything|all|both)"
    r"(?: \w+)?(?: (?:seems?|looks?|sounds?|feels?)(?: \w+){1,4}"
    r"|(?:['’]s| is| are)(?: \w+)? (?:right|correct|fine|good|ok|okay|it|odd|strange|messy"
    r"|complicated"
    r"|confusing|tricky|tedious|promising|helpful|consistent)"
    r"| (?:checks? out|makes sense|match(?:es)?|works|holds up|(?:does|do)(?: not|n['’]t) "
    r"(?:help|seem right)))"
    r"(?: (?:too|as well|again|now|so far|then))?\W*+$"
    r"|I(?:['’]m| am| feel| was) (?:\w+ ){0,3}(?:sure|confident|confused|stuck|lost|missing)\b"
    r"|I (?:\w+ ){0,3}(?:made an? (?:\w+ )?(?:mistake|error)|messed up|confused|misread"
    r"|miscalculated)\b"
    r"|(?:I think |I guess )?that(?:['’]s| is) (?:it|all|what I|solid|the (?:final )?answer)\b"
    r"|(?:that|this|which) (?:\w+ )?(?:matches|agrees with|confirms|is consistent with) (?:my"
    r"|what I|the (?:earl|prev))"
    r"|(?:good|great|perfect|same|correct|right|interesting|nice|yep|yeah|check|alright|oops)\W*+$",
    re.IGNORECASE,
)
_GUESS = re.compile(
    r"(?:(?:or|alternatively),? )?(?:maybe|perhaps|what if|I guess|my (?:first )?guess)\b"
    r"|alternatively, (?:if|suppose)\b",
    re.IGNORECASE,
)
_DOUBTS = re.compile(r"(?:(?:but|oh),? )?(?:wait|hm+|oops|actually|hold on)\b", re.IGNORECASE)
_RETRACTS = re.compile(
    r"(?:(?:but|oh|hm+|wait|actually)\W{1,3}+)++(?:no|nope)(?=[.,!:]|\Z)|(?:no|nope), wait\b|oops\b"
    r"|(?:(?:but|oh|hm+|wait|no|so)\W{1,3}+)*+(?:that|this) (?:doesn['’]t|does not) work\b",
    re.IGNORECASE,
)
_REDOES = re.compile(
    r"(?:(?:but|oh|hm+|wait|no|so)\W{1,3}+)*+"
    rf"(?:{_LET_US} (?:redo|start over|correct)|I (?:miscalculated|misread|messed up))\b",
    re.IGNORECASE,
)
_STANDS = re.compile(r"\b(?:that|this|it|I)(?:['’]s| is| was) (?:right|correct|fine|ok)", re.I)
_PLAN = re.compile(
    rf"(?:(?:in order )?to {_TASK}[^,]{{0,200}}+, (?:first,? )?|first |now |next )?{_INTENT} "
    rf"(?:{_TASK}|(?:start|begin|break|go|think|trace|recall|take|examine)\b)"
    r"|(?:we|I) (?:can|will) use\b.{0,80} to (?:solve|answer) (?:this|the)\b[ a-z]{0,12}\W$"
    r"|to (?:solve|answer) (?:this|the)\b[ a-z]{0,12}, (?:we|I)\b"
    rf"|{_TASK} (?:the|each|whether|if|how|what|which|for)\b"
    r"|.*\b(?:is|are|yields|gives|get|have|follows|(?:following|several) [a-z ]{1,40}|following):$"
    r"|(?:the|this) (?:question|problem|user) (?:asks|is asking|wants)\b"
    r"|(?:the|our|my) (?:goal|task|plan|aim) is to\b",
    re.IGNORECASE,
)
_INTENDS = re.compile(
    r"(?:(?:first|now|next|then|anyway|alternatively|maybe|perhaps|to \w+ [^,]{0,80}+),? )*+"
    rf"(?:{_LET_US} (?!assume|suppose|say|denote|call|define)|I(?:['’]ll| (?:need to|should|can"
    r"|could|will)) )",
    re.IGNORECASE,
)
OPERATION = re.compile(
    r"\b(?:(?:plugg?|add|subtract|multiply|simplify|expand|factor|set|convert|plug|insert)(?:ing)?"
    r"|(?:substitut|divid|solv|rearrang|distribut|comput|calculat|combin|tak|us|equat|rewrit"
    r"|squar|differentiat|integrat|evaluat)(?:e|ing))\b(?<!the square)(?<!the set)(?<!factor)",
    re.IGNORECASE,
)
_RESTATES = re.compile(
    r"\b(?:question|problem|user|goal|task|asked|output|check|verify|(?:right|correct|sense)\?)",
    re.I,
)
_OBJECTION = re.compile(
    r"(?:one|some|someone|you|critics|the \w+) (?:might|may|could) (?:argue|contend)\b"
    r"|(?:one|some|you) (?:might|may|could) (?:object|say|think)\b"
    r"|it (?:might|may|could) (?:be argued|seem|appear)\b|admittedly\b|granted,"
    r"|at first (?:glance|sight)\b|(?:a|an|one) (?:possible )?(?:objection|counter-?argument)\b",
    re.IGNORECASE,
)
_ELIMINATION = re.compile(
    r"(?:(?i:options?|choices?|answers?) \(?[A-Z]\b|\([A-Z]\)|(?i:the other (?:opt|choi|answ)))"
    r"(?![^.]{0,3} is (?:the )?(?:correct|right|best))"
    r".{0,200}?\b(?:[Ii]ncorrect|wrong|irrelevant|ruled out|eliminated|not|fails)\b"
    r"|[A-Z] is (?:incorrect|wrong)\b"
    r"|.{0,30}\b(?:rules? out|eliminates?) (?:options? |choices? )?\(?[A-Z]\b"
)
_VERDICT_LEAD = re.compile(
    r"(?:(?:I (?:think|believe)(?: that)?|the|my|our|this|is|final|correct|best|right|closest|most"
    r"|likely|appropriate|accurate|overall|given|only|options?|choice|answer|making|makes|which"
    r"|to this (?:value|result))\b|[$\\(\[:, ])*+",
    re.IGNORECASE,
)
_LONGEST_VALUE = 3  # words; "the answer is the sum of both parts" explains and gives no value


def role_of(claim: str, choices: Sequence[str]) -> Role:
    if _is_verdict(claim, choices):
        return Role.VERDICT
    if RETRACTION.fullmatch(claim.rstrip(".!…")):
        return Role.FILLER
    if _FILLER.match(claim) or (_SELF_TALK.match(claim) and "=" not in claim):
        return Role.FILLER
    if _GUESS.match(claim) and not is_intent(claim):
        return Role.GUESS
    if claim.endswith(("?", "？")) or (_PLAN.match(claim) and "=" not in claim) or is_intent(claim):
        return Role.PLAN
    if claim.endswith(":") and not has_verb(claim):
        return Role.FILLER  # a heading
    if _OBJECTION.match(claim):
        return Role.OBJECTION
    return Role.ELIMINATION if choices and _ELIMINATION.match(claim) else Role.CLAIM


def is_intent(claim: str) -> bool:
    """Whether it only says what the writer is about to do, as "Let me expand the square" does."""
    return bool(_INTENDS.match(claim)) and "=" not in claim


def is_method(plan: str) -> bool:
    """Whether a plan says how the next step is worked out, and is no check or restated task."""
    return not _RESTATES.search(plan)


def turn_of(sentence: str) -> Turn | None:
    """`sentence` is as it was written, with its openers."""
    if RETRACTION.match(sentence.rstrip(".!…")) or _RETRACTS.match(sentence):
        return None if _STANDS.search(sentence) else Turn.RETRACTS
    if _REDOES.match(sentence):
        return Turn.REDOES
    return Turn.DOUBTS if _DOUBTS.match(sentence) else None


def _is_verdict(claim: str, choices: Sequence[str]) -> bool:
    """Whether the claim opens by giving a verdict, rather than coming to one after other matter."""
    for statement in find_verdicts(claim, choices).statements[:1]:
        if statement.force is Force.BARE:
            return bool(choices) and " " not in claim
        is_value = bool(choices) or len((statement.verdict or "").split()) <= _LONGEST_VALUE
        return is_value and bool(_VERDICT_LEAD.fullmatch(claim, 0, statement.span[0]))
    return False
