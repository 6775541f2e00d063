"""Every stage cuts a text into the same sentences."""

import pytest

from reasoning_consensus.scoring.grounding import passages as sources
from reasoning_consensus.text.sentences import mask, opening_sentence, sentence_spans, sentences_of

PASSAGES = [
    "Mrs. Smith climbed Mt. Kenya. |Prof. Chen did not.",
    "See Roe v. Wade, 410 U.S. 113. |It was overruled.",
    "It weighs approx. 2.5 kg. |I am 25. |The rest is water.",
    "Es kommt gem. § 130 Abs. 1 BGB auf den Zugang an. |Er war am 3. Werktag da.",
    "Der 6. Mai war z. B. ein Montag. |Das sind ca. 5 Tage. |Die Summe ist 18. |Daher zahlt er.",
    "M. Dupont a payé, p. ex. 5 euros. |Combien reste-t-il ? |Rien !",
    "La Sra. Ruiz pagó. |¿Cuánto queda? |¡Nada! |El Dr. Gil lo sabe.",
    "A Dra. Lima leu a pág. 5. |Ela concorda.",
    "А. С. Пушкин жил на ул. Мойки. |Это стоит 5 тыс. руб. за день, т. е. много. |Ответ готов.",
    "九加九等于十八。|对吗？|对！",
    "彼は「はい」と言った。|長さは３．５だ。",
    "아연이 강철을 보호합니다. |따라서 아연입니다.",
]


@pytest.mark.parametrize("passage", PASSAGES)
def test_sentences_end_alike_for_every_stage(passage):
    text, expected = passage.replace("|", ""), [part.strip() for part in passage.split("|")]

    assert sentences_of(text) == expected
    assert [text[slice(*span)] for span in sentence_spans(mask(text))] == expected
    assert [text[slice(*span)] for span in sources.sentence_spans(text)] == expected
    assert opening_sentence(text, after="it is by") == expected[0]
