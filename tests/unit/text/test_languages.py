import pytest

from reasoning_consensus.text.languages import language


@pytest.mark.parametrize(
    "text",
    [
        "The tenant did not pay.",
        "A de facto partner is liable.",
        "Iga Świątek lost to the café owner.",
        "The change ΔH is 5 μJ.",
        "The code returns `nicht`.",
    ],
)
def test_english_may_hold_names_symbols_and_a_borrowed_word(text):
    assert language(text) == "english"


@pytest.mark.parametrize(
    "text",
    [
        "Fish swim.",
        "Fork ferns lack true roots.",
        r"$\sin(\theta) = \frac{a}{b}$",
        "(a + bi)(c + di) = 10",
        "Luminous flux = luminous intensity * solid angle",
        "",
    ],
)
def test_a_formula_or_a_few_words_are_terse(text):
    assert language(text) == "terse"


@pytest.mark.parametrize(
    "text",
    [
        "Er zahlt.",
        "Anna zahlt nie.",
        "Also war die Frist in Berlin abgelaufen.",
        "Il a payé.",
        "El contrato no es válido.",
        "Het contract is niet geldig.",
        "Mpangaji amelipa kodi ya mwezi Mei.",
        "Ο ενοικιαστής πλήρωσε.",
        "किरायेदार ने किराया दिया",
        "세입자가 냈다.",
        "The tenant 没 paid the rent.",
        "The court held that der Mieter hat gezahlt.",
    ],
)
def test_other_languages_and_mixtures_are_told_from_english(text):
    assert language(text) == "other"
