"""Take a statement out of the words that say where it comes from."""

import re

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|\d{{1,4}}(?:st|nd|rd|th))"
_UNIT = r"(?:premise|statement|sentence|fact|rule)s?"
_NUMBERED = (
    rf"(?:{_UNIT} #?\d{{1,4}}(?:(?:, and|,| and) \d{{1,4}}){{0,5}}\b"
    rf"|the {_ORDINAL}(?:(?:, and|,| and) (?:the )?{_ORDINAL}){{0,5}} {_UNIT})"
)
_SOURCE = (
    rf"(?:{_NUMBERED}|premise \[\w{{1,10}}\]|(?:option|choice|answer) \(?[A-Z]\b\)?"
    r"|the (?:(?:given|last|final|next|other) )?"
    r"(?:premises?|passage|context|question|problem|scenario|text|facts|information)"
    r"(?: given| provided)?)"
)
# What an option or a "statement" says is under test, so the judge keeps those words.
_GIVEN = rf"(?![^,:]{{0,25}}?\b(?:option|choice|answer|statement)){_SOURCE}"
_SAYS = (
    r"(?:(?:also|only|clearly|explicitly|directly) )?"
    r"(?:states?|says?|tells? us|mentions?|specif(?:y|ies)|indicates?|confirms?|establish(?:es)?)"
)
_BY = (
    r"(?:from|by|in|per|as per|according to|based on|considering|as (?:stated|given|mentioned) in)"
)
_FRAME = re.compile(
    rf"\({_SOURCE}\)|,? ?\(?\b{_BY} {_SOURCE}(?!'| of\b)\)?,?"
    rf"|\b{_SOURCE}(?: {_SAYS}(?: that\b|:)?|:)"
    r"|\b(?:we (?:also )?know|we are (?:also )?(?:told|given)|it is (?:also )?(?:given|stated))"
    r"(?: that\b|:)"
    r"|\A(?:in this (?:case|scenario|situation)|here|however|also|additionally|but|and)\b,?"
    r"|\A(?-i:\(?[A-Z][.)]) |(?<![\w)])\*\*|\*\*(?![\w(])|(?<![\w\]])\[\w{1,10}\] ",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    rf"(?:{_BY} {_GIVEN},|{_GIVEN} {_SAYS}(?: that|:)"
    r"|(?:(?:first|second|third|last)(?:ly)?|next|finally|importantly|notably|overall|so),"
    r"|according to (?:the )?(?-i:[^,]{0,40}?(?:Act|Article|Code|Convention|Law|Rule|Section))\b"
    r"[^,]{0,40},|this (?:directly )?(?:tells|informs|shows) us that"
    r"|as (?:stated|noted|mentioned|shown|established)(?: above| earlier| before)?,"
    r"|(?:[\w-]+['’]s? (?:\w+ )?(?:law|principle|theorem)|the [\w -]{1,30}? (?:principle|theorem))"
    r" (?:states|says|tells us) that"
    r"|(?:recall|remember|notice|observe|we (?:can )?(?:see|find)|we are (?:told|given)"
    r"|it is (?:clear|given|known|(?:important to|worth) not(?:e|ing))) that"
    # How an equation was reached is no part of it.
    r"|(?:(?:by|from|(?!assuming|supposing)\w+ing)\b[^,=]{0,60}?(?:,| gives(?: us)?| yields)"
    r"|we (?:get|have|obtain|find):?)(?= (?:we \w+:? )?(?:(?![a-z]{4})[^=]){1,80}=)) ",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    rf"(?:(?<=,)|(?<=know)|(?<=then)|(?<=information)|(?= based)) {_BY} {_GIVEN}"
    rf"(?:,|(?= that | about |\.?\Z))| \((?:{_BY} )?{_GIVEN}\)",
    re.IGNORECASE,
)
# What a formula's letters stand for, as in "where m is the mass". One that sets a value stays.
_NAMING = (
    r"(?![a-z]{3})[^=,]{1,20}? is (?:the|its)"
    r"(?: (?!(?:of the|and|but|is|not)\b)[A-Za-z'’-]++){1,6}+"
    r"(?: of the (?:object|body|particle|system|substance))?"
)
_GLOSS = re.compile(
    rf",? where {_NAMING}(?:(?:,? and|,) {_NAMING}){{0,8}}\.?\Z"
    r"|(?<=[a-z]) \((?P<letter>[A-Za-zα-ω])\)(?<!ption \(.\))(?<!hoice \(.\))(?<!nswer \(.\))"
    r"(?= = |.{0,200}\b(?P=letter) = )"
)
_KNOWN = re.compile(r"\bwe (?:also )?know +(?:that\b)?", re.IGNORECASE)
_VERDICT = re.compile(
    r"\A(?:(?:Yes|No)[,.;:] (?:because |since |as )?|\[\w{1,10}\] )", re.IGNORECASE
)
_CITATION = re.compile(_NUMBERED, re.IGNORECASE)
_NUMBER = re.compile(rf"\d+|{'|'.join(_ORDINALS)}")


def unframed(wording: str) -> str:
    """ "Premise 2 tells us that Ann paid" asserts "Ann paid"."""
    return " ".join(_KNOWN.sub(" ", _FRAME.sub(" ", reason(wording))).split()).lstrip(",: ")


def assertion(wording: str) -> str:
    """Unlike `unframed`, it leaves the "from premise 2" of "this follows from premise 2"."""
    start = 0
    while lead_in := _LEAD_IN.match(wording, start):
        start = lead_in.end()
    return _GLOSS.sub("", _ASIDE.sub("", wording[start:]))


def reason(sentence: str) -> str:
    """The "No" of "No, because Ann paid" negates nothing in it."""
    return _VERDICT.sub("", sentence)


def cited_numbers(wording: str) -> set[int]:
    found = _NUMBER.findall(" ".join(_CITATION.findall(wording)).lower())
    return {int(number) if number.isdigit() else _ORDINALS.index(number) + 1 for number in found}
