"""Where a sentence ends.

A formula or a short list stays with the words that lead to it. Code, formulas, quotations and
brackets are masked first, so that nothing inside them is cut.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reasoning_consensus.text.words import has_verb

HIDDEN = "\ue000"  # a private-use character, which no pattern takes for a letter or a space

# Every form has a bounded length, so that an opener that never closes costs bounded time.
VERBATIM = re.compile(
    r"```(?:[^`]|`(?!``)){1,4000}+```|`[^`\n]{1,400}+`"
    r"|\$\$[^$]{1,2000}+\$\$|\\\[(?:[^\\]|\\[^\[\]]){1,2000}+\\\]"
    r"|\\\((?:[^\\\n]|\\[^()]){1,400}+\\\)"
    r"|\\begin\{(?:[^\\]|\\(?!begin|end)){1,2000}+\\end\{\w{1,20}\*?\}"
    # A price is no formula: the closing sign follows no space and comes before no digit.
    r"|\$(?!\s)[^$\n]{1,400}+(?<!\s)\$(?!\d)|\$ [^$\n]{1,400}+(?<= )\$(?!\d)"
    r"|(?<!\w)\"[^\"\n]{1,400}+\"|“[^“”\n]{1,400}+”|(?<![\w'])'[^'\n]{1,80}+'(?!\w)"
)
_BRACKETED = re.compile(r"\([^()\n]{4,300}+\)|\[[^\[\]\n]{1,300}+\]|\{[^{}\n]{1,300}+\}")

Span = tuple[int, int]

STOPS = ".!?。．！？।؟"
LIST_MARKER = r"(?:[-*+•–>]|\d{1,4}[.)]|\(\d{1,2}\))[ \t]++"

_LINE = re.compile(rf"(?P<marker>(?:{LIST_MARKER}){{0,3}}+)(?P<body>\S[^\r\n]*+)")
_STOP = re.compile(
    r"(?<![.!?])[.!?]++(?P<closers>[\"'”’“»)\]*$]{0,4}+(?: [\"”»](?= ))?)\s++"
    r"|(?:[。！？।؟]|．(?!\d))++[」』”）]?\s*+"
)
_LAST_WORD = re.compile(r"(?<![\w.'’/^])[\w.]{1,12}\Z")
_NEVER_FINAL = re.compile(
    r"vs?|[Ee]\.g|i\.e|[Cc]f|viz|approx|Mrs?|Ms|Dra?|Prof|Hon|Ste?|Mt|Ft|Messrs"
    r"|Hr|Fr|z\.B|d\.h|u\.a|i\.V\.m|bzw|gem|[Vv]gl|ggf|inkl|zzgl|sog|evtl|bspw"  # German
    r"|Mme|Mlle|Sra|Srta|Sta|Sto|EE|env|p\.ex|p\.ej|aprox|pág|núm"  # French, Spanish and Portuguese
    r"|т\.е|т\.к|ул|им|напр|св|оз|См"  # Russian
)
_SELDOM_FINAL = re.compile(
    r"[A-Z]|(?:[A-Za-z]{1,2}\.){1,5}[A-Za-z]|etc|al|seq|Inc|Corp|Co|Ltd|Bros|Jr|Sr|Fed|Civ|Crim"
    r"|Evid|Proc|Cir|Ct|App|Supp|Stat|Rev|Reg|Const|Cal|Ann|Pub|Dept|Ed|Educ|Bd|Ins|Mfg|Gen|Id"
    r"|(?i:nos?|art|amend|sec|subd|para|cl|ch|figs?|eqs?|eqn|vol|pp?|ed|wt|ca|spp?|sq|cu|ft|lbs?|oz)"
    r"|Jan|Feb|Mar|Apr|Aug|Sept?|Oct|Nov|Dec|Capt|Col|Lt|Sgt|Sen|Gov|Ave|Rs"
    r"|Abs|Nr|Rn|Mio|Mrd|Std|Az|usw|max|Uds?|(?:[А-Я]\.)?[А-Я]|рис|табл|т\.[дп]|гг?|ст|п|ч|руб|коп|долл|тыс|млн|шт|кв"
)
_SENTENCE_STARTER = re.compile(
    r"(?:The|This|That|These|Those|There|Therefore|Thus|Hence|So|Then|Since|Because|However|But"
    r"|It|Its|We|I|He|She|They|If|In|As|An?|For|From|Now|Here|When|All|Also|Answer|ANSWER|Let"
    r"|To|Under|Given|Although|Option|Step|What|Which|How|[A-Z][a-z]+ly(?=,| [a-z])"
    r"|[A-Z][a-z]+ing(?= (?:th[a-z]+|an?|i[nt]\w*|for|by|both|all|[a-z]\b|[^a-zA-Z]))"
    r"|D(?:er|ie|as|aher|amit)|Er|Es|Sie|Wir|Antwort|L(?:es?|a|os|as)|Il|Elle|Nous|Donc|Réponse"
    r"|El|Por|Entonces|Respuesta|Portanto|Logo|Resposta|Он[аи]?|Это|Мы|Значит|Итак|Тогда|Поэтому"
    r"|Таким|Следовательно|Всего|Ответ)\b(?!\.)"
)
# German writes an ordinal with a full stop, and half of "z. B." is a small letter with one.
_GOES_ON = re.compile(
    r"\b(?i:[aiz]u?m|vom|beim|zur|de[mnrs]|die|das|(?:jed|sein|ihr)e?[mnrs]?) \d{1,3}\. "
    r"|\b\d\d?\. (?:Januar|Februar|März|April|Mai|Ju[nl]i|August|Oktober|\w+mber)\b"
    r"|\b\d\d?\. Jahr(?:hundert|tausend)"
    r"|\b(?:z\. B|d\. h|u\. a|i\. [dSV]|p\. e[xj]|т\. [екдп])\.(?: |$)"
)
_NAMED_LETTER = re.compile(
    r"(?:[\d²³] ?°?|\b(?:is|are|be|to|[Oo]ption|[Cc]hoice|vitamin|hepatitis|type|group) |= )"
    r"[A-Z]\Z"
)
_ITEM_NUMBER = re.compile(r"(?:\A|[.:] )[*#]{0,4} ?(?:Step )?\(?(?:\d{1,4}|[A-Za-z]|[ivx]+)\Z")
_FORMULA = re.compile(rf"[$\\`]{HIDDEN}|(?:[^\s=≈→]{{1,60}}+ ){{0,4}}[^\s=≈→]{{0,60}}+[=≈→]")
_DISPLAY = re.compile(rf"[$\\]{HIDDEN}++[$\]]")  # a formula on a line of its own
_DRAWS_ON = re.compile(r"(?:so|thus|hence|therefore|and|but)\b")
_UNFINISHED = re.compile(r"(?: (?:is|are|by|as|get|have|gives|to)|,)$")
_BROKEN_OFF = re.compile(r" (?:than|of|the|that|with|and|between)\Z")
# No list has every abbreviation, but "Pres. Lincoln" is too short to be two sentences.
_REST_OF_NAME = re.compile(
    r"(?<!\S)(?!(?i:yes|no|true|none|ja|nein|oui|non|sí|да|нет)\.)"
    r"(?:[^\W\d_]{1,4}|[A-Z][a-z]{4,6}(?=\. [a-z]))\. "
    r"(?!(?:Done|Thanks?|Final|Correct|Good|Great|OK|QED|Yes|No|Wait)\b)"
    r"(?P<rest>\w++(?: [A-Z]\w*+)?)\.?\Z"
)
_LONGEST_ITEM = 40  # characters; a longer list item is likely to be a claim of its own


def mask(text: str) -> str:
    """`text` at the same length, keeping each hidden stretch's ends and its closing full stop."""
    return _BRACKETED.sub(_hide, VERBATIM.sub(_hide, text))


def unquoted(text: str) -> str:
    """Without what it only quotes."""
    return VERBATIM.sub("…", text)


def _hide(found: re.Match[str]) -> str:
    whole = found[0]
    kept = 2 if whole[-2] in ".?" else 1
    return whole[0] + HIDDEN * (len(whole) - 1 - kept) + whole[-kept:]


@dataclass(frozen=True)
class _Line:
    start: int
    end: int
    is_item: bool


def sentence_spans(masked: str) -> Iterator[Span]:
    """The sentences of a passage of many lines, which has been through `mask`.

    A table's row counts as one.
    """
    for start, end in _blocks(masked):
        is_row = masked[start] == masked[end - 1] == "|"
        yield from [(start, end)] if is_row else spans_within(masked, start, end)


def spans_within(masked: str, start: int, end: int) -> Iterator[Span]:
    """The sentences of one stretch, such as a line. There is at least one. Unless the text
    has been through `mask`, quotations and brackets are cut too."""
    for stop in _STOP.finditer(masked, start, end):
        if stop.end() < end and _ends_sentence(masked, start, stop):
            yield start, stop.start() + len(stop[0].rstrip())
            start = stop.end()
    yield start, end


def sentences_of(line: str) -> list[str]:
    return [line[start:end] for start, end in spans_within(mask(line), 0, len(line))]


def opening_sentence(text: str, after: str) -> str:
    """The text up to the end of its first sentence or line. It goes on from the words `after`,
    which tell a letter that is named ("it is B. Copper ...") from an initial ("by J. Smith")."""
    line = f"{after} {text}".partition("\n")[0].rstrip()
    end = next(spans_within(mask(line), 0, len(line)))[1]
    name = _REST_OF_NAME.search(line, max(0, end - 8))
    if name and name.start("rest") == end + 1 and not _SENTENCE_STARTER.match(name["rest"]):
        end = len(line)
    return line[len(after) + 1 : end]


def _blocks(masked: str) -> Iterator[Span]:
    """Lines, joined where a sentence runs on from one to the next."""
    lines = [
        _Line(
            found.start("body"),
            found.start("body") + len(found["body"].rstrip()),
            bool(found["marker"]),
        )
        for found in _LINE.finditer(masked)
    ]
    start, in_list = None, False
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        start = line.start if start is None else start
        leads_in = masked[line.start : line.end].rstrip("*").endswith(":")
        in_list = bool(following and (leads_in or in_list) and _is_fragment(masked, following))
        if not (in_list or (following and _continues(masked, line, following, leads_in))):
            yield start, line.end
            start = None


def _is_fragment(masked: str, line: _Line) -> bool:
    is_short = line.is_item and line.end - line.start <= _LONGEST_ITEM
    text = masked[line.start : line.end]
    return is_short and not (has_verb(text) or re.search(rf":|\.$|{HIDDEN}", text))


def _continues(masked: str, line: _Line, following: _Line, leads_in: bool) -> bool:
    text, next_text = masked[line.start : line.end], masked[following.start : following.end]
    if following.is_item or text.endswith(tuple(STOPS)):
        return False
    if re.match(r"where\b", next_text):
        return True
    if _DISPLAY.fullmatch(text):
        return bool(re.match(r"[a-z]{2}", next_text)) and not _DRAWS_ON.match(next_text)
    if _DISPLAY.fullmatch(next_text) and not re.match(r"#|\*\*.*\*\*\Z", text):
        return leads_in or text[-1].isalpha() or text[-1] in ",)"
    if _BROKEN_OFF.search(text[-8:]):
        return True
    if _FORMULA.match(next_text):
        return leads_in or next_text[0] in "=≈→" or bool(_UNFINISHED.search(text[-8:]))
    is_next_line = masked.count("\n", line.end, following.start) <= 1
    return is_next_line and next_text[0].islower() and next_text[1:2] not in (")", ".")


def _ends_sentence(masked: str, start: int, stop: re.Match[str]) -> bool:
    if not stop[0].startswith((".", "!", "?")):
        return True
    before = masked[max(start, stop.start() - 16) : stop.start()]
    following = masked[stop.end()]
    if following in "=,;/" or (following.islower() and stop[0].rstrip() != "."):
        return False
    if not stop[0].startswith("."):
        is_factorial = stop[0][0] == "!" and re.search(r"[\d)]\Z|\b[a-z]\Z", before)
        return not (is_factorial and following in "×*·+−(")
    if _ITEM_NUMBER.search(before) and stop.start() - start < 16:
        return False
    near = _GOES_ON.finditer(masked, max(0, stop.start() - 12), stop.end() + 12)
    if any(found.start() <= stop.start() < found.end() for found in near):
        return bool(_SENTENCE_STARTER.match(masked, stop.end()))
    last_word = _LAST_WORD.search(before)
    word = last_word[0] if last_word else ""
    if _NEVER_FINAL.fullmatch(word):
        return False
    if word in ("no", "art") and re.match(r"[A-Z][a-z]", masked[stop.end() : stop.end() + 2]):
        return True
    if _SELDOM_FINAL.fullmatch(word) and not before.endswith(", no"):
        is_named = _NAMED_LETTER.search(before) and following.isupper()
        is_cited = masked[stop.end() : stop.end() + 2] in ("Ct", "Ed", "Su")
        return bool(_SENTENCE_STARTER.match(masked, stop.end()) or (is_named and not is_cited))
    # A writer who opens sentences with a capital has not opened one in "5 min. to boil".
    next_word = masked[stop.end() : stop.end() + 3]
    is_small = next_word[:2].isalpha() and next_word.islower() and masked[start].isupper()
    return not (is_small and word.isalpha() and word.islower() and len(word) <= 4)
