"""Only a finished reply votes, in whatever shape and language it comes."""

import pytest

from reasoning_consensus.extraction.rules.rule_extractor import extract_dag
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.reading import read_verdict
from tests.support.builders import asking

METALS = ["copper", "iron", "zinc", "tin"]
HARMONY = "<|channel|>analysis<|message|>Zinc protects steel.<|end|><|start|>assistant"


def key(text, choices=(), question=""):
    return answer_key(read_verdict(text, choices, question), choices)


@pytest.mark.parametrize(
    "text",
    [
        "<think>Copper conducts. So the answer is A. Next I compare the rusting of",
        "<think>\nFinal answer: \\boxed{A}",
        '<thinking>{"answer": "A"}',
        "[THINK]<answer>A</answer>",
        "<think>The answer is A.</think>",
        "Let me see.\n<think>The answer is A.",
        "<|begin_of_thought|>The answer is A.",
        "<|channel|>analysis<|message|>The answer is A.",
        "analysisCopper conducts. The answer is A.",
        "<think>So it is **copper**.",
    ],
)
def test_a_guess_in_unfinished_thinking_is_no_verdict(text):
    assert read_verdict(text, METALS) is None


@pytest.mark.parametrize(
    "text",
    [
        f"{HARMONY}<|channel|>final<|message|>C<|return|>",
        f"{HARMONY}<|channel|>final<|message|>**Answer:** zinc<|return|>",
        f'{HARMONY}<|channel|>final <|constrain|>json<|message|>{{"answer": "C"}}<|return|>',
        "analysisZinc protects steel.assistantfinalAnswer: C",
        "analysisZinc protects steel. The answer is A.assistantfinalC",
    ],
)
def test_gpt_oss_answers_in_its_final_channel(text):
    assert key(text, METALS) == "C"
    assert extract_dag(asking(METALS), text, "C").nodes[0].text == "Zinc protects steel."


def test_a_tag_that_is_only_spoken_of_opens_no_thinking():
    assert key("I was not to use <think> tags. Answer: C", METALS) == "C"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"So $x=\boxed{2}$ or $x=\boxed{9}$.", "{2, 9}"),
        (r"The roots are \(\boxed{9}\) and \(\boxed{2}\).", "{2, 9}"),
        (r"The answer is $\boxed{2}$, $\boxed{5}$, and $\boxed{9}$.", "{2, 5, 9}"),
        ("**Final Answer**\n\\[\\boxed{2}\\]\n\\[\\boxed{9}\\]", "{2, 9}"),
        (r"\boxed{2} \quad \text{and} \quad \boxed{9}", "{2, 9}"),
        (r"$x_1 = \boxed{2}$, $x_2 = \boxed{9}$", "{2, 9}"),
        (r"\boxed{x = 2} 或 \boxed{x = 9}", "{2, 9}"),
        (r"$y = \boxed{9}$ and $x = \boxed{2}$", "(2, 9)"),
        ("Answer: $2$ and $9$", "{2, 9}"),
        (r"\boxed{\frac{1}{2}} or \boxed{0.5}", "0.5"),
        (r"The side is \boxed{3}. So the area is \boxed{9}.", "9"),
        ("\\boxed{2}\n\nWait, I misread it.\n\n\\boxed{9}", "9"),
        (r"The least is \boxed{2} and the greatest is \boxed{9}.", None),
        (r"One root is \boxed{2}. The other is \boxed{9}.", None),
        ("(a) \\boxed{2}\n(b) \\boxed{9}", None),
        ("The roots:\n- \\boxed{2}\n- \\boxed{9}", None),
    ],
)
def test_several_boxes_are_one_answer_or_none(text, expected):
    assert key(text) == expected


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("### Conclusion\n\nWe find that there are **6** valid ways to order the books.", "6"),
        ("The 3 books can be ordered in **6 ways**. I hope this helps!", "6 ways"),
        ("There are 3 choices, then 2. Therefore, there are 6 ways.", "6"),
        ("So the 3 books cost $1,200 in all.", "$1,200"),
        ("Thus the shelf is 1.5 metres long.", "1.5 metres"),
        ("So there are 3 * 2 = 6 ways.", "6"),
        ("It lies inland. So the capital is **Canberra**.", "Canberra"),
        ("Answer: She can order them in 6 ways.", "6"),
        ("Daher gibt es 6 Möglichkeiten.", "6"),
        ("因此，共有6种排法。", "6"),
        ("So there are **6** or **7** ways.", None),
        ("So there are more than **6** ways.", None),
        ("So there are not 6 ways.", None),
        ("So there are 6 ways for Ann and 4 for Bo.", None),
        ("First, there are **3** choices.", None),
        ("So there are **6** ways to", None),
        ("Are there **6** ways?", None),
        ("Each book weighs 2 kg.", None),
        ("That step is **important** here.", None),
    ],
)
def test_a_closing_sentence_gives_its_one_value(text, verdict):
    assert read_verdict(text, [], "In how many ways can 3 books be ordered?") == verdict


def test_a_figure_in_passing_is_no_verdict_unless_one_was_asked_for():
    assert read_verdict("So the empire fell in 476.", [], "What happened next?") is None


@pytest.mark.parametrize(
    "text",
    [
        "9 + 9 = 18\n#### 18\n\nQuestion: Ann has 3 pens. How many?\nAnswer: 3 + 4 = 7\n#### 7",
        "9 + 9 = 18\n#### 18\nAnn has 3 pens and buys 4.\n3 + 4 = 7\n#### 7",
        "How many eggs? 9 + 9 = 18\n#### 18\n\nHow many pens? 3 + 4 = 7\n#### 7",
        "9 + 9 = 18\r\n#### 18\r\n\r\nQ: Ann has 3 pens and",
        "9 + 9 = 18 #### 18<|endoftext|>The answer is 7.",
        "答案是 \\boxed{18}。\n\n问题：小明有三支笔，共有几支？\n答案是 \\boxed{7}。",
        "答案：18\n\n小明有三支笔，又买了四支，共有几支？\n答案：7",
        "Antwort: 18\n\nFrage: Anna hat 3 Stifte.\nAntwort: 7",
        "Réponse : 18\n\nQuestion : Anne a 3 stylos.\nRéponse : 7",
        "Respuesta: 18\n\n¿Cuántos lápices tiene Ana?\nRespuesta: 7",
        "Ответ: 18\n\nЗадача 2: У Ани 3 ручки.\nОтвет: 7",
        "答え：18\n\n問題：ペンは何本？\n答え：7",
        "정답: 18\n\n문제: 펜은 몇 개입니까?\n정답: 7",
        "答案：7\n等等，我算错了。\n答案：18",
    ],
)
def test_a_run_on_after_a_value_does_not_count(text):
    assert key(text) == "18"


@pytest.mark.parametrize(
    "run_on",
    [
        "\n\n问题：哪种金属最软？\n答案：D",
        " 问题：哪种金属最软？答案：D",
        "\n\n下列金属最软的是（ ）\nA. 铜\nB. 铁\n答案：D",
        "\n\n2. 哪种金属最软？\nA．金 B．银\n答案：D",
    ],
)
def test_a_run_on_after_a_chinese_choice_does_not_count(run_on):
    assert key("答案：C" + run_on, METALS) == "C"


@pytest.mark.parametrize(
    "text",
    [
        "Antwort: C",
        "Die richtige Antwort ist (C), weil Zink schützt.",
        "Daher lautet die Antwort: **C**",
        "Richtig ist Antwort C.",
        "Réponse : C",
        "La bonne réponse est donc l'option C.",
        "La respuesta correcta es la C.",
        "La opción correcta es C) zinc.",
        "A resposta correta é a letra C.",
        "**Resposta final:** C",
        "Правильный ответ — C.",
        "Ответ: вариант (C)",
        "答案：C。",
        "所以正确答案是选项Ｃ。",
        "故选C。",
        "答えはCです。",
        "正解は「C」です。",
        "답은 (C) 입니다",
        "정답: C",
        "정답은 zinc입니다.",
        "Antwort: C\nWenn der Stahl rostfrei wäre, ist die Antwort A.",
        "Antwort: A\nMoment, das stimmt nicht. Die Antwort ist C.",
    ],
)
def test_reads_a_choice_in_other_languages(text):
    assert key(text, METALS) == "C"


@pytest.mark.parametrize(
    "text",
    [
        "Antwort: A oder B",
        "La respuesta es A o B.",
        "Ответ: A или B",
        "答案是A或B。",
        "答案：A、C",
        "答案是A吗？",
        "答案不是A。",
        "Die Antwort ist nicht A.",
        "如果钢不生锈，答案是A。",
    ],
)
def test_never_guesses_in_other_languages(text):
    assert read_verdict(text, METALS) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Die Antwort lautet 18, weil 9 + 9 = 18.", "18"),
        ("Lösung:\nWir addieren beides.\nErgebnis: 18 Eier", "18"),
        ("Réponse : 1 200,50 €", "1200.5"),
        ("¡La respuesta es 18! Porque 9 + 9 = 18.\nRespuesta: 18.", "18"),
        ("A resposta é R$ 1.200,50.", "1200.5"),
        ("Ответ: 18 руб.", "18"),
        ("答案是 18。这是总数。", "18"),
        ("答案为：Answer: 18。", "18"),
        ("答：十八个", "18"),
        ("答案是28.08万美元，因为含税。", "280800"),
        ("答えは以下のようになります。\n\n回答：１８", "18"),
        ("したがって、答えは「Answer: 18」となります。", "18"),
        ("答えは1万2000円です。", "12000"),
        ("정답은 3만 5천 원입니다.", "35000"),
        ("答えは東京です。", "東京"),
        ("Antwort: 3 oder 4", None),
        ("Lösung: Wir addieren zuerst\ndie beiden Zahlen und", None),
    ],
)
def test_reads_a_value_in_other_languages(text, expected):
    assert key(text) == expected


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("The answer is Mt. Kenya. It lies on the equator.", "Mt. Kenya"),
        ("The answer is J. R. R. Tolkien. He wrote it.", "J. R. R. Tolkien"),
        ("The answer is Prof. Chen.", "Prof. Chen"),
        ("The answer is Art. 5 of the treaty.", "Art. 5 of the treaty"),
        ("The answer is Roe v. Wade. The court said so.", "Roe v. Wade"),
        ("The answer is 42 m. Friction is small.", "42 m"),
        ("The answer is 42 N. Friction is small.", "42 N"),
        ("Die Antwort ist der 3. Mai. Das steht im Brief.", "der 3. Mai"),
        ("The answer is 18, altogether.", "18"),
        ("Answer: x = 5", "x = 5"),
        ("The answer is (0, 2), (4, 1).", "(0, 2), (4, 1)"),
        ("The answer is (-∞, 0) ∪ (1, ∞).", "(-∞, 0) ∪ (1, ∞)"),
        ('{"reasoning": "It is Greek.", "answer": "\\rho"}', "\\rho"),
        ('{"reasoning": "It is Greek.", "answer": "\\nu"}', "\\nu"),
        ('{"reasoning": "Halve it.", "answer": "\\tfrac{\\tau}{2}"}', "\\tfrac{\\tau}{2}"),
        ('{"reasoning": "The function f(2) is small.", "answer": "1/2"}', "1/2"),
        ("Half of six is \x0crac{1}{2} \times 6. The answer is \x08oxed{3}.", "3"),
    ],
)
def test_a_value_ends_where_its_sentence_does(text, verdict):
    assert read_verdict(text, []) == verdict


@pytest.mark.parametrize(
    "value",
    [
        "electric car",
        "Pas de Calais",
        "J.K. Rowling",
        "А.С. Пушкин",
        "Pres. Lincoln",
        "Staph. aureus",
        "Rs. 500",
        "19. Jahrhundert",
        "12, remainder 3",
        "北京，上海",
        "x = 2; y = 3",
        "1914 – 1918",
        "(1/2)mv^2",
        "(n-1)!/2",
        "(0, 1) U (2, 3)",
        '"Hamlet" and "Macbeth"',
    ],
)
def test_a_value_is_read_whole(value):
    assert read_verdict(f"Answer: {value}", []) == value


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("The answer is **5** million.", "5 million"),
        (r"So $\boxed{5} \text{ mW}$.", "5 mW"),
        (r"So \boxed{5} is right.", "5"),
        (r"\boxed{25^\circ\text{C}}", r"25^\circ C"),
        ("Die Antwort ist $2$ und $9$.", "2 und 9"),
        ("Answer:\n- x = 2\n- x = 9", "x = 2, x = 9"),
        ("The answer is Mars. Done.", "Mars"),
        ("Answer: 18<end_of_turn>", "18"),
        ("Réponse\u00a0: 18", "18"),
        (r"The smaller root is \boxed{2}. The larger root is \boxed{9}.", None),
        ("(a) Answer: \\boxed{2}\n(b) Answer: \\boxed{9}", None),
        ("analysis We add. The answer is 17. Now check the", None),
        ("assistant <think>The answer is 17. But let", None),
        ("<|START_THINKING|>The answer is 17. But let", None),
        ("#### 18 Question: Ann has 3 pens. How many? #### 3", "18"),
        ("答案：18\n\n2. 小明有3支笔，求笔的数量。\n答案：3", "18"),
        ("1. 早上有多少？\n答案是：3\n\n2. 求总数。\n答案是：18", "18"),
        ("Answer: He buys 3 boxes. Each holds 6. Therefore, he has **18** eggs.", "18"),
        ("Answer: He starts with 9 eggs. Then he finds 9.", None),
        ("Answer: He has 18 eggs. He had 9 and found 9.", "18"),
        ("Antwort: Tom hat 9 Eier. Er findet 9. Die Antwort ist 18.", "18"),
        ("答：汤姆有9个鸡蛋。又找到9个。所以一共有18个。", "18"),
        ("Portanto, Tom tem 18 ovos no total.", "18"),
        ("Tom a donc 18 œufs.", "18"),
        ("9 + 9 = 18. Tom now has 18 of them.", "18"),
        (r"Therefore, he has \(18\) eggs." "\n\nNote: **0** eggs broke.", "18"),
        ("He has 18 in a box. There are 12 in a dozen.", None),
        ("He has 18 in a box. The cheapest is **brown**.", None),
    ],
)
def test_a_figure_is_the_traces_own_and_whole(text, verdict):
    assert read_verdict(text, [], "Tom has 9 eggs and finds 9. How many eggs has he?") == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("答えはAではなくCです。", None),
        ("정답은 A가 아닙니다.", None),
        ("不正解はAです。", None),
        ("Richtig ist C. Nicht richtig ist A, weil Kupfer edler ist.", "C"),
        ("La réponse est C. La mauvaise réponse est A.", "C"),
        ("答案是C。常见的错误答案是A。", "C"),
        ("【答案】C", "C"),
        ("本题选C。", "C"),
        ("Antwort C ist richtig.", "C"),
        ("Cが正解です。", "C"),
        ("Ответ: С", "C"),
        ("Ответ: В", None),
    ],
)
def test_a_choice_is_read_abroad_unless_it_is_denied(text, verdict):
    assert read_verdict(text, ["copper", "iron", "zinc"]) == verdict
