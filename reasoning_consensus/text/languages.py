"""Tell English from other languages by its small words, so that rules know what they can read."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from reasoning_consensus.text.words import word_set

# Words such as "in", "an", "no" and "was" are as common in other languages, and show nothing.
ENGLISH = word_set("""
    the and or not is are were be been has have had does did of for with from that this these which
    who if then than it its they their she his we there can cannot must should would when because
    all each every only but between into after before since however therefore thus while more
    answer
""")
SPANISH = word_set("el los las del es una por respuesta cuántos cuántas")
# The commonest words of other languages in Latin letters, less those that are English too.
# All of these languages can write a decimal comma.
FOREIGN = SPANISH | word_set("""
    der das dem des ein eine einen einem einer ist sind und oder wird wurde hatte haben muss
    kann hat mit von zu zum zur auf aus bei nach im sich sie er wir ich dass weil wenn daher auch
    sehr viele antwort ergebnis lösung
    le la les un une du de et ou est sont ont elle il ils nous que qui dans avec sur au aux ce cette
    donc mais par pour combien réponse résultat
    al en para como se su pero fue tiene hay
    uma um os é da dos na ao foi tem quantos quantas resposta di che della gli sono ha lo risposta
    het een dat zijn heeft wordt voor antwoord och att det har og jest yang dan ini itu bir ve bu
""")
_DENIALS = word_set("""
    nicht kein keine keinen keinem keiner keines nichts nie niemals niemand ohne kaum weder nein
    pas jamais aucun aucune rien nunca nada nadie ningún ninguno ninguna tampoco jamás não nao nem
    nenhum nenhuma sem nessuno nessuna niente senza niet geen nooit zonder inte ikke aldrig ingen
    tidak bukan belum değil yok hindi
""")
_FORMULA = re.compile(
    r"`[^`\n]*`|\\[A-Za-z]+"  # code, and LaTeX's commands
    r"|(?<![A-Za-z])[A-Za-z]{1,4}(?=[(/^_])|(?<=[/^_])[A-Za-z]+"  # "sin(x)", "kcal/mol"
    r"|(?<=[-+*=] )[a-z]{2}\b(?! [^\W\d])"  # the "bi" of "a + bi"
)
_WORD = re.compile(r"(?<!\w)[^\W\d_]{2,}(?!\w)")
_SYMBOL = re.compile(r"(?<![\u0370-\u03ff])[Α-Ωα-ω]{1,2}(?![\u0370-\u03ff])")  # as in Δx or μm
_ENDING = re.compile(r"(?:[^aiou]s|ed|ing|ly)\Z")
_SIGN = re.compile(r"[=+*×/]")
_TERSE = 4  # words: so few can make an English sentence with no small word among them

# A terse text, such as "Fish swim" or a formula, has no word that tells its language.
Language = Literal["english", "terse", "other"]


@lru_cache(maxsize=4096)  # a wording is asked about for each pair that it is in
def language(text: str) -> Language:
    """A mix of languages is "other". One borrowed word, as in "de facto", does no harm."""
    prose = _SYMBOL.sub(" ", _FORMULA.sub(" ", unicodedata.normalize("NFKC", text)))
    if not all(unicodedata.name(c, "").startswith("LATIN") for c in set(prose) if c.isalpha()):
        return "other"
    written = _WORD.findall(prose)
    if not _DENIALS.isdisjoint(word.lower() for word in written):
        return "other"
    # A capital inside the sentence marks a name or a symbol, which belongs to no language.
    words = {word.lower() for at, word in enumerate(written) if word.islower() or not at}
    foreign = {word for word in words if word in FOREIGN or not word.isascii()}
    if not ENGLISH.isdisjoint(words):
        return "english" if len(foreign) < 2 else "other"
    # Each English ending, and each sign of a formula, vouches for two more words.
    long = [word for word in written if len(word) > 2]
    endings = sum(word.islower() and bool(_ENDING.search(word)) for word in long)
    longest = _TERSE + 2 * (endings + len(_SIGN.findall(text)))
    return "terse" if not foreign and len(long) <= longest else "other"
