"""What the words after a cue such as "the answer is" name among the choices."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from reasoning_consensus.records.questions import lettered
from reasoning_consensus.text import latex
from reasoning_consensus.verdicts import cue_words
from reasoning_consensus.verdicts.answers import answer_key


class Unclear(Enum):
    """The phrase gives several answers, or one that was not offered."""

    UNCLEAR = auto()


ChoiceReading = str | Unclear | None

_MARKUP = re.compile(
    r"__|[*`$\"“”„«»「」【】]|\\[()\[\]]|\\(?= )|\\[,;!]|\\displaystyle|\\boxed"
    r"|(?<!\w)['_]|['_](?!\w)|</?(?![A-Z][a-z]*>)\w{1,12}>"
)
DECORATION = re.compile("[✅✔✓☑👉➡🎯]\ufe0f?")
_LEAD_IN = re.compile(
    r"(?:choice_|\n> |[\s:=.…–—→]|-(?=\s)|(?:therefore|thus|then|clearly|indeed|actually"
    r"|still|simply|definitely|most likely|likely|probably|option|choice|letter"
    rf"|I think|I believe)\b,?|,|{cue_words.LEAD_IN})*+",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"[(\[{]\s?(?P<bracketed>[A-Za-z]|[A-Z]{2})\s?(?:[)\]}]|(?=,| or | and |/))"
    # "A" and "I" are words too, and so is a small letter unless it is set off.
    rf"|(?P<bare>[AI](?! (?!(?:because|since|as|or|and|is|ist|est?|{cue_words.BECAUSE})\b"
    rf"|{cue_words.OR}|{cue_words.AND})[a-z\d])|[B-HJ-Z]|[A-Z]{{2}}"
    r"|[a-z](?=\)|[.:]?\s*$|[.:] |,| or | [-–—] [a-z]{2}))(?![A-Za-z\d'’+=^_]|[-.]\w| [=+] )\)?"
)
_ALTERNATIVE = re.compile(
    r",? (?:but|though|although) (?:it )?(?:could|might|may) (?:also |equally )?be "
    r"| for [^.;,]{1,60}? and (?=\([A-Z]\) for )"
    r"|\s?(?:[,;]? ?\(?(?:or|and/or|and|as well as)\b(?: maybe| perhaps| possibly| also| else)?"
    rf"|,? ?(?:{cue_words.OR}|{cue_words.AND})|[,/&])\s?"
    r"|(?:(?!\b(?:not|than|unlike)\b)[^.;])*?, or (?=\([A-Z]\))",
    re.IGNORECASE,
)
_MORE_LETTERS = re.compile(r"(?:[ |;–-]*+\(?[A-Z]\b\)?)++\.?")
_ITEM = r"(?:[-*] )?\(?[A-Za-z](?:[).][^\n]*+|\r?$)"
_LIST = re.compile(rf"[ :*\r]*+\n\s*+{_ITEM}\n{_ITEM}", re.MULTILINE)  # of choices, or of parts
_CLAUSE_END = re.compile(
    r"\s*+(?:$|[^\w\s]|(?:because|since|as|due|given|based|for|or|and|in this)\b"
    rf"|(?:{cue_words.BECAUSE})\b|{cue_words.OR}|{cue_words.CLOSING_VERB})",
    re.IGNORECASE,
)
_PREDICATE = re.compile(rf" (?!because|since|or\b|and\b|{cue_words.BECAUSE})[a-zа-я]|[是不项]")
_ENCLOSED = re.compile(r"[(\[<]([^()\[\]<>]{3,}|\[[A-Z]\])[)\]>]\.?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# Cyrillic letters that look like A and C. The one like B is the third of its own alphabet.
_LOOKALIKES = str.maketrans("АС", "AC")
# "No. 5 of the Act" is a number, where "No. 91 is 7 x 13" is a reply.
NUMBERED = re.compile(
    r"(?i:no)\. ?(?:\d[\d/-]*+[A-Za-z]?|[IVX]{2,})(?:\(|,? (?:of|in|on|under|above|below|applies"
    r"|says|states|provides|covers|requires|governs|defines)\b)"
)
SEVERAL = re.compile(
    r"(?:either|one of|none of)\b"
    r"|(?:both|neither)\b(?! (?!the |options? |choices? |answers? |are )[a-z]{3,} [a-z]{4})",
    re.IGNORECASE,
)


def read_choice(phrase: str, choices: Sequence[str]) -> ChoiceReading:
    """The choice that `phrase` opens with, by letter or by text."""
    if _LIST.match(phrase):
        return Unclear.UNCLEAR
    line = _first_line(_plain(phrase))
    line = line.translate(_LOOKALIKES) if len(line.strip("().")) == 1 else line
    named = _opening_choice(line, tuple(choices))
    if named is None and (enclosed := _ENCLOSED.fullmatch(line)):
        return read_choice(enclosed[1], choices)
    if named is None:
        return Unclear.UNCLEAR if SEVERAL.match(line) else None
    verdict, rest = named
    key = answer_key(verdict, choices)
    if (worded := answer_key(rest.lstrip(".:-–— "), choices)) and worded != key and len(rest) > 6:
        return Unclear.UNCLEAR  # one choice's letter with another's text
    if _MORE_LETTERS.fullmatch(rest) and _lists_others(rest, key, lettered(choices)):
        return Unclear.UNCLEAR
    if joined := _ALTERNATIVE.match(rest):
        other = _opening_choice(_first_line(rest[joined.end() :]), tuple(choices))
        if other and answer_key(other[0], choices) != key:
            # "B, and C is wrong" goes on to speak of another choice without giving it.
            is_remark = _PREDICATE.match(other[1]) and not re.search(r"\bor\b|^ for ", joined[0])
            if not is_remark:
                return Unclear.UNCLEAR
    return verdict if key else Unclear.UNCLEAR


def _lists_others(rest: str, key: str | None, choices: dict[str, str]) -> bool:
    """ "A; B" gives two choices, unless B is in the first one's text, as a blood group may be."""
    own = re.findall(r"\b[A-Z]\b", f"{key} {choices.get(key or '')}")
    return any(letter in choices and letter not in own for letter in rest)


def _opening_choice(line: str, choices: tuple[str, ...]) -> tuple[str, str] | None:
    """The verdict that opens `line`, and the rest of the line."""
    if NUMBERED.match(line):
        return None
    found = _LETTER.match(line)
    written = (found["bracketed"] or found["bare"]).upper() if found else ""
    for key, wording in _wordings(choices):
        opening = line[: len(wording)]
        if opening.lower() != wording.lower() or not _CLAUSE_END.match(line, len(wording)):
            continue
        if re.match(r"[.,/^]\d", line[len(wording) :]) or (found and found.end() >= len(wording)):
            continue
        if sum(other.lower() == wording.lower() for _, other in _wordings(choices)) > 1:
            return opening, line[len(wording) :]  # only the exact spelling can tell twins apart
        choice = lettered(choices)[key].strip()
        return choice if answer_key(choice, choices) == key else key, line[len(wording) :]
    if found and (len(written) == 1 or answer_key(written, choices)):
        return written, line[found.end() :]
    return None


@lru_cache(maxsize=64)
def _wordings(choices: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each choice's letter and plain text, longest first, so that none hides a longer one."""
    plain = {key: " ".join(_plain(text).split()) for key, text in lettered(choices).items()}
    wordings = [(key, text.removesuffix(".")) for key, text in plain.items() if text.strip(".")]
    return sorted(wordings, key=lambda item: -len(item[1]))


def _plain(text: str) -> str:
    text = DECORATION.sub("", latex.restore_commands(text).translate(_FULL_WIDTH))
    return _MARKUP.sub("", latex.unwrap(text))


def _first_line(text: str) -> str:
    lead_in = _LEAD_IN.match(text)
    start = lead_in.end() if lead_in else 0
    if text[start - 1 : start] == "." and text[start : start + 1].isdigit():
        start -= 1
    return " ".join(text[start:].partition("\n")[0].split())
