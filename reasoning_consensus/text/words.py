"""What can be told from a clause's words alone, with no parser."""

import re
from collections.abc import Set
from functools import lru_cache

_VERB = re.compile(
    r"[=≈<>≡≤≥≠]|\S \b(?:is|are|was|were|be|has|have|had|do|does|did|can|cannot|could|will|would"
    r"|shall"
    r"|should|may|might|must|\w+n['’]t|paid|gave|took|made|knew|sold|held|won|lost|left|ran|told"
    r"|(?<!the )(?<!\ba )(?<!\bof )[a-z]{2,20}(?:ed|[^s\W]s)(?= (?!of )\S|(?<=ed)\.$))\b"
)
_TERM = re.compile(r"(?<![\\\w])[^\W\d_]{3,}|\d+(?:\.\d+)?")
_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """the and are was were has have had not but for that this these those with from its his her
        their they she which who what when where whether then than there will would can cannot could
        should may might must does did don doesn any all some also only into about been being either
        neither nor both because since such other given""",
    )
)
_DENIAL = re.compile(
    r"\b(?:not|no|never|cannot|neither|un(?!der|it|iv|if|til|less|ion|iq)\w{4,}|irrelev\w+|ille\w+"
    r"|in(?:admiss|valid|correct|accura|suffic|effect|applic|cons[it])\w+|lacks?|fail\w*|wrong)\b"
    r"|n['’]t\b",
    re.IGNORECASE,
)
_LEANS = re.compile(
    r"(?:This|These|That|It|They|Similarly|[Ii]\.e)\b(?! is (?:un|not p|not c|imp))"
)
_STEM_LENGTH = 5  # letters; enough to join "emits" and "emitted" to few strangers

# Where case carries meaning: a lone letter, CO beside Co, a genotype, NaCl, mW, мВт.
_SYMBOL = re.compile(
    r"[^\W\d_]|(?!NO|OK|JA|SI)[A-Z]{2}|M[gmsl]|(?i:(?:([a-z])\1)++)"
    r"|(?=\w+?[A-Z])(?=\w*?[a-z])(?:[A-Z\d]|[a-z]{1,2}+(?![a-z]))++|[мкМГ][А-Я][а-я]?"
)


def folded(text: str) -> str:
    """In lower case, but for symbols: Paris is paris, and BB is not Bb."""
    is_phrase = bool(re.search(r"[^\W\d_]{4} |(?<= )[^\W\d_]{4}", text))
    is_shouted = is_phrase and text.isupper()

    def fold(word: re.Match[str]) -> str:
        is_article = is_phrase and word[0] == "A" and not word.start()
        is_symbol = _SYMBOL.fullmatch(word[0]) and not (is_shouted or is_article)
        return word[0] if is_symbol else word[0].casefold()

    return re.sub(r"[^\W\d_]++", fold, text)


def has_verb(text: str) -> bool:
    """A guess, from auxiliaries and endings, at whether `text` is a clause or only a phrase."""
    return bool(_VERB.search(text))


def term_sequence(text: str) -> list[str]:
    """The numbers and the stems of the content words."""
    words = (word for word in _TERM.findall(text.lower()) if word not in _STOP_WORDS)
    return [w if w[0].isdigit() else w.removesuffix("s")[:_STEM_LENGTH] for w in words]


@lru_cache(maxsize=2048)  # a step is compared with each of the few before it
def terms(text: str) -> frozenset[str]:
    return frozenset(term_sequence(text))


def is_whole(text: str) -> bool:
    """Whether it makes a point by itself, unlike a lead-in, a heading or "This is wrong"."""
    is_cut = text.rstrip().endswith((":", ",", ":.", ",.")) or text.count("(") > text.count(")")
    return not (is_cut or leans_back(text)) and has_verb(text.replace("→", "="))


def leans_back(text: str) -> bool:
    return bool(_LEANS.match(text))


def overlap(a: Set[str], b: Set[str]) -> float:
    """Dice's coefficient."""
    return 2 * len(a & b) / (len(a) + len(b) or 1)


@lru_cache(maxsize=4096)
def is_denial(text: str) -> bool:
    """A guess, from its words alone, at whether it denies something."""
    return bool(_DENIAL.search(text))


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def respellings(table: str) -> dict[str, str]:
    """Read rows of `standard: variant, variant`, which end at a semicolon."""
    rows = (row.split(":") for row in table.split(";"))
    return {
        " ".join(variant.split()): standard.strip()
        for standard, variants in rows
        for variant in variants.split(",")
    }
