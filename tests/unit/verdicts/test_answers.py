import re
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoning_consensus.records.evidence import Evidence, Trace
from reasoning_consensus.records.questions import Question
from reasoning_consensus.verdicts.answers import answer_key, with_keys


@pytest.mark.parametrize(
    ("verdict", "choices", "key"),
    [
        ("B", ["the landlord", "the tenant"], "B"),
        ("(b)", ["the landlord", "the tenant"], "B"),
        (" The  Tenant.", ["the landlord", "the tenant"], "B"),
        ("**Option B**", ["the landlord", "the tenant"], "B"),
        ("B) The tenant", ["the landlord", "the tenant"], "B"),
        ("B) The landlord", ["the landlord", "the tenant"], None),
        ("C", ["the landlord", "the tenant"], None),
        ("A", ["B", "A"], "A"),  # a letter comes before a text
        ("Dd", ["DD", "Dd", "dd"], "B"),
        ("dD", ["DD", "Dd", "dd"], None),
        ("27", [str(n) for n in range(30)], "AB"),
        ("  ", [], None),
    ],
)
def test_a_choice_is_found_by_letter_then_text(verdict, choices, key):
    assert answer_key(verdict, choices) == key


def keys(verdicts, question="Solve it.", gold=None, text=""):
    """Each verdict's key and then the gold answer's, if there is one."""
    traces = tuple(
        Trace(id=str(n), model="m", text=text, verdict=verdict, verdict_key=answer_key(verdict, ()))
        for n, verdict in enumerate(verdicts)
    )
    asked = Question(id="q", collection="c", text=question)
    keyed = with_keys(Evidence(question=asked, traces=traces, gold=gold, gold_key=gold))
    return [trace.verdict_key for trace in keyed.traces] + [keyed.gold_key] * bool(gold)


EQUAL = [
    ["1000", "1,000", "$1000.00", "+1000", "1.00E+03", "1\u00a0000", "1{,}000", r"1,\!000"],
    ["1e3", "10^3", r"1\times10^{3}", "one thousand", "1千", "1 000"],
    ["0.5", ".50", "5e-01", "0,5"],
    ["0", "-0.0", r"\sin(\pi)"],
    ["-5", "−5", "-$5", "$-5"],
    [r"\frac{3}{4}", "3/4", "0.75", r"$\dfrac34$", "¾", "75%", r"\frac{6}{8}", "\x0crac{3}{4}"],
    ["three quarters", "四分之三", "4分の3", "3/4 (0.75)", "3/4 or 0.75", "0.75"],
    [r"0.1\overline{6}", "1/6", "one sixth"],
    ["$50K", "$50,000", "50 thousand dollars"],
    ["50 cents", "$0.50"],
    ["18,- €", "18 Euro"],
    ["9.8 m s^-2", "9.8 m/s^2"],
    ["5 N m", r"5\,\text{N}\cdot\text{m}", "5 newton metres"],
    ["60 mph", "60 miles per hour", "60 miles an hour"],
    ["12 in", "12 inches", "12"],
    ["0.5 M", "0.5 mol/L"],
    [r"\sin 30^\circ", "2{,}5/5", "one half"],
    ["5:30pm", "5:30 P.M."],
    ["“Mount Kenya”", "*Mt. Kenya*"],
    ["U.S.A.", "USA"],
    [r"\ce{Fe^{3+}}", "Fe³⁺", "Fe3+"],
    ["1 1/2", r"1\frac{1}{2}", "1.5", "1½"],
    ["-1 1/2", r"-1\frac{1}{2}", "-1.5"],
    [r"\frac{1}{3} \approx 0.33", "1/3"],
    [r"25\%", "25%", "25 percent", "25 %", "25％", "25 Prozent"],
    ["18。", "18", "１８", "十八", "eighteen", "18.0", "18个"],
    ["2.5 million", "2,500,000", "250万", "2 500 000,00"],
    ["42 m", "42 metres", "42", r"42 \text{ m}", r"42\,\mathrm{m}", "42m", "0.042 km"],
    ["9.8 m/s^2", "9.8 m/s²", r"9.8\ \text{m/s}^2", "9.8 meters per second squared"],
    ["5 cm^2", "5 square centimeters", r"5\text{ cm}^2", "5 cm²"],
    ["5 kW", "5 kilowatts", "5000 W"],
    ["1.5 hours", "90 minutes"],
    ["25 °C", "25°C", "25 degrees Celsius", r"25^\circ\text{C}"],
    ["90°", r"90^\circ", "90 degrees", "90"],
    ["$5", "5 dollars", r"\$5.00", "USD 5", "5 $", "US$5", "5美元", "$5 per day"],
    ["30°", r"\frac{\pi}{6}", "30^\textcirc"],
    [r"3\pi \text{ cm}^2", r"3\pi", "3π"],
    ["x = 5", "5", "$x=5$", "n = 5"],
    [r"2\sqrt{2}", r"\sqrt{8}", "2√2", "2*sqrt(2)", r"\frac{4}{\sqrt2}", "2^(3/2)"],
    [r"\pi/2", r"\frac{\pi}{2}", "π/2", "pi/2", r"0.5\pi"],
    ["5!", "120", r"\binom{10}{3}", "12(10)"],
    [r"\log_2 8", "3", r"\sqrt[3]{27}", r"\lfloor \pi \rfloor"],
    [r"e^{i\pi}", "-1", r"\sqrt[3]{-1}"],
    ["2^{2024}", "4^{1012}"],
    ["3+4i", "4i + 3"],
    ["(x+1)^2", "x^2+2x+1", "x²+2x+1", "(x+1)**2", "y = (1+x)(x+1)", "f(x) = (x+1)^2"],
    ["n(n+1)/2", r"\frac{n^2+n}{2}", r"S_n = \binom{n+1}{2} \text{ for all } n"],
    [r"\rho", "ρ", "\rho"],
    ["2, 9", "9, 2", "x=2 or x=9", r"\{2,9\}", "x_1 = 9, x_2 = 2", "2 and 9", "{9, 2}"],
    [r"1 \pm \sqrt{2}", r"1-\sqrt2, 1+\sqrt2"],
    ["x=2, y=3", "y=3, x=2", "(2, 3)", "(x,y)=(2,3)", "2, 3"],
    ["(0,2),(4,1)", r"\left(4, 1\right), (0, 2)"],
    ["x>2", r"(2,\infty)", "2<x", r"x \in (2, +\infty)"],
    [r"x \le -1 \text{ or } x = 4", r"(-\infty, -1] \cup \{4\}"],
    [r"\begin{pmatrix} 1/2 \\ 3 \end{pmatrix}", "(0.5, 3)"],
    ["New York", "new  york.", "NEW YORK", "**New York**", r"\text{New York}"],
    ["Mt. Kenya", "Mt Kenya", "mt. kenya"],
    ["NO", "no", "No."],
    ["H2O", "H₂O", "H_2O"],
    ["[1, 'a']", '[1,"a"]'],
    ["{'a': 1, 'b': {2, 3}}", "{'b': {3, 2}, 'a': 1}"],
]
DIFFERENT = [
    ["1", "-1", "10", "'1'", "[1]", "(1,)", "'a b'", "'a  b'", "'A b'", "[" * 5000, "'\\d"],
    ["bb", "BB", "Bb", "AaBb", "aabb", "AABB", "Aabb", "genotype Bb", "genotype BB", "CO", "Co"],
    ["5 mW", "5 MW", "$5", "€5", "R$5", "5 mg", "5 Mg", "5 km", "5 km/h", "5 Ω", "5 kΩ", "5"],
    ["5", "5 or more", "5 squared", "5 million", "at least 5", "5x", "5i", "5 pi", "> 5", "5 ± 1"],
    ["3 apples", "3 oranges", "3 more", "3 fewer", "3 pm", "3 am", "3 °C", "3 °F"],
    [
        "3",
        "3 bilhões",
        "3兆",
        "3 Viertel",
        "三分之一",
        "3未満",
        "3割",
        "3 BC",
        "3 below zero",
        "三峡",
    ],
    ["5 N m", "5 N", "5 m", "5 m s^-1", "5 metros cuadrados", "5 years", "5 light years"],
    ["5 мВт", "5 МВт"],
    ["I^2 R", "I^3 R", "I_1", "I_2", "I^A i", "I^B i"],
    ["3d^6 4s^2", "4d^6 3s^2", r"\frac{dy}{dx}", r"\frac{y}{x}", r"\sin 30°", r"\sin 30"],
    ["5 m north", "5 m south"],
    ["x=5", "y=5", "x+y=5", "x-y=5"],
    ["(1,2)", "(2,1)", "[1,2]", "[1,2)", "x<2", "x≤2", "x>2"],
    ["x=2,y=3", "x=3,y=2"],
    ["0.33", "1/3", "0.333", "3.14", r"\pi", "2", "two thirds"],
    ["10-20", "-10", "2024-01-05", "2018", "3:30", "1:10", "2x3", "3x2", "6", "1.2.3", "1.2"],
    [r"\sqrt{x^2}", "x", "|x|", "X", r"\lfloor x/9 \rfloor", r"\lfloor x/8 \rfloor"],
    ["10^{100}", "10^{100}+1", r"10^{100}+\sqrt2", r"10^{100}+\sqrt3", r"10^{900}+\pi", "10^{900}"],
    ["1010_2", "1010_3", "1010", "1,2,3", "123", "ab", "ba", "A-B", "B-A", "CH_3OH", "HOCH_3"],
    ["Mt. Kenya", "Mt. Meru", "One Direction", "1"],
]


@pytest.mark.parametrize("spellings", EQUAL, ids=lambda spellings: spellings[0])
def test_spellings_of_one_value_share_a_key(spellings):
    assert len(set(keys(spellings))) == 1
    assert len(set(keys(spellings[1:], gold=spellings[0]))) == 1


@pytest.mark.parametrize("values", DIFFERENT, ids=lambda values: values[0])
def test_different_values_keep_different_keys(values):
    assert len(set(keys(values))) == len(values)


@given(
    st.lists(st.sampled_from([v for row in EQUAL + DIFFERENT for v in row]), max_size=12),
    st.randoms(),
)
def test_keys_depend_on_neither_order_nor_gold(verdicts, random):
    shuffled = random.sample(verdicts, len(verdicts))
    by_verdict = dict(zip(verdicts, keys(verdicts), strict=True))

    assert keys(shuffled, gold="5 km")[:-1] == [by_verdict[verdict] for verdict in shuffled]


@given(st.lists(st.sampled_from([*r"0129.,;^_{}()[]|!=<±-+/$%°x ", r"\frac", r"\sqrt", "万"])))
def test_any_text_gets_a_key(pieces):
    assert all(keys(["1" + "".join(pieces), "".join(pieces) + "x"]))


@pytest.mark.parametrize(
    ("verdicts", "question", "gold", "expected"),
    [
        (["42", "42 m", "42 km"], "How far?", "42 km", ["42", "42 m", "42 km", "42 km"]),
        (["42", "42 m", "42 km"], "How many metres?", "42", ["42 m", "42 m", "42 km", "42 m"]),
        (["42 km"], "How far?", "42 m", ["42", "42 m"]),
        (["25", "0.25", "25%"], "What share?", "1/4", ["25", "0.25", "0.25", "0.25"]),
        (["5", "x = 5", "y = 5"], "Which line?", "y=5", ["5", "x = 5", "y = 5", "y = 5"]),
        (["y = 5"], "Which line?", "x = 5", ["5", "x = 5"]),
        (["3, 1", "1, 3"], "Sort them.", "1, 3", ["(3, 1)", "(1, 3)", "(1, 3)"]),
        (["3, 1", "(1, 3)", "(3, 1)", "1, 3"], "Find it.", None, ["(3, 1)", "(1, 3)"] * 2),
        (["1.500", "1500", "3,5"], "Wie viele sind es?", "1,500", ["1500", "1500", "3.5", "1500"]),
        (["3, 1", "1, 3"], "Find the mean and the mode.", "1, 3", ["(3, 1)", "(1, 3)", "(1, 3)"]),
        (["3, 1", "1, 3"], "Find its roots.", "1, 3", ["{1, 3}"] * 3),
        (["3, 1", "x = 1 or x = 3"], "What is x?", None, ["{1, 3}"] * 2),
        (["3, 1"], "What is x?", "{1, 3}", ["(3, 1)"] * 2),
        (["8 eggs left", "8 eggs remaining", "8 Eier"], "How many eggs?", "8", ["8"] * 4),
        (["3.10", "3.1"], "Which version added it?", "3.10", ["3.10", "3.1", "3.10"]),
        (["2,5", "2.5"], "How much is it?", None, ["2.5", "2.5"]),
        (["1.500", "1500", "3,5"], "What is it?", None, ["1.5", "1500", "(3, 5)"]),
    ],
)
def test_what_a_verdict_leaves_out_is_settled_by_its_question(verdicts, question, gold, expected):
    assert keys(verdicts, question, gold) == expected


def test_a_letter_of_the_question_is_a_variable_and_no_unit():
    twice, two, product = keys(["2m", "2", r"m \cdot 2"], "Give the sum in terms of m.")

    assert twice == product != two


@pytest.mark.parametrize(
    ("text", "verdict", "key"),
    [
        ("Die Summe ist 7425.", "7.425", "7425"),
        ("Die Länge ist 2,5 mal die Breite.", "3,142", "3.142"),
        ("Die Länge ist 2.5 mal die Breite.", "3.142", "3.142"),
        ("Die Kosten sind 1,000 und der Rest.", "2,125", "2125"),
        ("Das ist der Preis.", "2,5 Millionen Euro", "2500000"),
        ("Цена составит столько.", "71.008", "71.008"),
        ("Le total est donc élevé.", "198 155,40", "198155.4"),
        ("El total es de $9,675.00 por los días.", "7,425", "7425"),
        ("The total is that.", "9.675,00", "9675"),
    ],
)
def test_a_traces_own_figures_tell_its_decimal_mark(text, verdict, key):
    assert keys([verdict], text=text) == [key]


@pytest.mark.parametrize(
    "huge",
    [
        "9^{9^{9^{9}}}",
        "(10^{10})!",
        r"\binom{10^{9}}{10^{8}}",
        "1e999999999",
        r"\sqrt[9^{9^{9}}]{2}",
        r"\sin(e^{e^{99}})",
        "(x+1)^{10^{12}}",
        "(1, 9^{9^{9^9}})",
        "1/0",
        "{" * 400 + "1" + "}" * 400,
        "9" * 9_000,
        "(" * 200 + "1" + ")" * 200 + "+1",
    ],
    ids=lambda huge: huge[:20],
)
def test_what_is_too_large_to_work_out_is_compared_as_text(huge):
    first, again, other = keys([huge, f" {huge} ", huge + "+x"])

    assert first == again != other


def test_a_verdict_is_never_run_as_code(tmp_path):
    mark = tmp_path / "ran"
    code = f"__import__('pathlib').Path('{mark}').touch()"

    assert len(set(keys([code, f"({code})", f"1+{code}", rf"\frac{{{code}}}{{2}}"]))) == 4
    assert not mark.exists()


def test_the_tables_of_the_manual_are_true():
    page = (Path(__file__).parents[3] / "docs/method.md").read_text()
    equal, different = (
        [re.findall("`(.+?)`", row) for row in re.findall(r"^\|.*`.*", section, re.MULTILINE)]
        for section in page.split("\n### ")[1:3]
    )

    assert {len(set(keys(row))) for row in equal} == {1}
    assert [len(set(keys(row))) for row in different] == [len(row) for row in different] != []


@pytest.mark.parametrize("letter", string.ascii_letters)
def test_the_parser_drops_nothing_from_any_letter(letter):
    formulas = [f"3{letter}^2+1", f"3{letter}^5+1", f"3{letter}_1+1", f"3{letter}_2+1"]

    assert len(set(keys(formulas))) == 4
