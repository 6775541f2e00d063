"""Where a model that has answered runs on into a question of its own invention."""

import re
from collections.abc import Sequence

from reasoning_consensus.verdicts import cue_words

_NEW_TURN = re.compile(
    r"<\|?(?:eos_token|endoftext|im_end|im_start|eot_id|end_of_turn|/s|premises)\|?>|\[INST\]"
    r"|^\[question\]"
    r"|(?:^|(?<=[.)\d] ))[ #*]{0,8}+(?:(?:(?:next|new|another) )?(?:question|problem|exercise)|q"
    r"|human|user)(?: ?#?\d{1,3}[*]{0,2}[:.\n]|[*]{0,2}:)"
    rf"|(?:^|(?<=[.)] )|(?<=[。A-Z\d] )|(?<=。))[ #*【]{{0,8}}+(?:{cue_words.QUESTION_LABEL}"
    r"|question(?= :))(?:(?: ?\d{1,3})?[*】]{0,2} ?[:：]| ?\d{1,3}[.、])"
    r"|^#{1,4} instruction:|^[#* ]{0,8}+question[*]{0,2}\r?\n"
    # A model shown worked examples may go on to list an answer for each of them.
    r"|^.{0,20}?(?:(?:combin|summari[sz])(?:e|ing) (?:all )?the (?:final )?answers\b"
    r"|总结(?:以上|所有)答案)"
    r"|^the following are (?:multiple.choice )?questions"
    r"|\b(?:next|another) question\b[^\n]{0,30}?[:\n]",
    re.IGNORECASE | re.MULTILINE,
)
_SELF_CHECK = re.compile(
    r"\b(?:verif(?:y|ication)|check)\b[a-z *]{0,30}+[.:]?[\s*]*+\Z", re.IGNORECASE
)
_FINAL = re.compile("final answer", re.IGNORECASE)
_OPTIONS = re.compile(
    r"(?:[?？]|[(（] *+[)）]。?|^Options:|^Choices:)\s{1,8}+"
    r"\(?A(?:[).] |[.．、])([^\n]{1,300}?)\s{1,8}+\(?B(?:[).] |[.．、])",
    re.MULTILINE,
)
_OWN_VOICE = re.compile(
    r"\b(?:I|me|we|us|let's|wait|actually|hm+|however|check\w*|verif\w+|reconsider\w*|mistake"
    r"|why|(?:what|how) (?:about|if))\b|(?:\A|[.?\n])\s*+but\b|final \Z"
    rf"|{cue_words.DOUBT}|{cue_words.FINAL}",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\b(?:who|whom|whose|what|which|where|when|how|wer|was|wie|welche\w*|combien|quel\w*|qui"
    r"|quant[oa]s?|qual|сколько|как\w*|кто|что)\b[^.?\n]{1,300}+\?|¿|？|[가-힣]\?",
    re.IGNORECASE,
)
_OPENS_ASKING = re.compile(r"[\s*$]*+(?:Wh(?:o|om|ose|at|ich|ere|en)|How)\b[^.?\n]{1,300}+\?")
_NEW_CASE = re.compile(r"[\s*$]*+An? [a-z][^?.]*+\.[^?]*+\?")  # "A man sells a barn. Is it valid?"
_ANNOUNCED = re.compile(
    r"\b(?:a different|another|a new|the next) (?:question|problem|example)\b|^\W*+example \d",
    re.IGNORECASE | re.MULTILINE,
)
_NUMBERED = re.compile(r"[ *$\r]*+\n\s*+[2-9][.、．] ?[^\x00-\x7f]")  # as in a Chinese exam
_LISTED = re.compile(r"^\(?[Aa][).] ([^\n]{1,80})\n\(?[Bb][).] ", re.MULTILINE)
_JUDGED = re.compile(r"\b(?:(?:in)?correct|wrong|right|not?|because|fails|is)\b", re.IGNORECASE)
_LONGEST_QUESTION = 5_000  # characters


def unmarked_question(text: str, after: int, before: int, choices: Sequence[str]) -> int | None:
    """Where an invented question with no label begins, between two verdicts that differ.

    A model that doubts its answer says so, and one that works by asking itself questions was
    asking them before its first verdict.
    """
    between = text[after:before][:_LONGEST_QUESTION]
    if _OWN_VOICE.search(between):
        return None
    if text.startswith("####", before) and text.count("####", 0, after) == 1:
        return after  # GSM8K's mark closes a solution, so a second one closes another
    if not re.match(r"[ *$\r]*+\n", between):
        opening = _OPENS_ASKING.match(between) or _NEW_CASE.match(between)
        return after if opening and choices else None
    if _NUMBERED.match(between) and not re.search(r"^1[.、．]", text[:after], re.MULTILINE):
        return after
    listed = _LISTED.search(between)
    if listed and choices and not _JUDGED.search(listed[1]):
        return None if _is_own(listed[1], choices) else after
    asks = _ASKS.search(between) or _NEW_CASE.match(between)
    is_asked = asks and (choices or not _ASKS.search(text, 0, after))
    return after if is_asked or _ANNOUNCED.search(between) else None


def _is_own(first_option: str, choices: Sequence[str]) -> bool:
    """A model that goes over its own options again is still on its own question."""
    return bool(choices) and choices[0].strip(". ").casefold() in first_option.casefold()


def run_on_start(text: str, answered_at: int, choices: Sequence[str]) -> int:
    """Where the invented part begins, given where the first verdict is; else the text's end."""
    turn = _NEW_TURN.search(text, answered_at)
    if turn and _SELF_CHECK.search(text, answered_at, turn.start()):
        # The questions that a model puts to its own answer end with its final one.
        final = _FINAL.search(text, turn.start())
        turn = _NEW_TURN.search(text, final.end()) if final else turn
    end = turn.start() if turn else len(text)
    for options in _OPTIONS.finditer(text, answered_at, end):
        if not _is_own(options[1], choices):
            line_start = text.rfind("\n", answered_at, options.start()) + 1
            return line_start or options.start()
    return end
