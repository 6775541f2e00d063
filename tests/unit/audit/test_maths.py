"""What is taken for a formula, how it is written, and that it stays text."""

import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoning_consensus.audit.maths.typesetting import (
    MOST,
    formulas,
    readable,
    spaced,
    typeset,
    widener,
)


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        (r"So $x^2$, \(y_1\), \[z\] and $$w$$.", "So x², y₁, z and w."),
        (r"Let $ a = -3 $ be the $n$th.", "Let a = −3 be the nth."),
        (r"Pay $10, and $x$ more.", "Pay $10, and x more."),
        (r"\frac{3}{4}", "3/4"),
        (r"B: \frac{3}{4}", "B: 3/4"),
        (r"It went from \frac{x+1}{2} to 2\sqrt{2}.", "It went from (x + 1)/2 to 2√2."),
        (
            r"It costs $5, so 3 \times 4 of them cost $60.",
            "It costs $5, so 3 × 4 of them cost $60.",
        ),
        (r"$\frac{1}{2}x + 2\frac{1}{3} + a/\frac{b}{c}$", "(1/2)x + 2 1/3 + a/(b/c)"),
        (r"$\left(\frac{a}{b}\right)^2 2^{k+1}$", "(a/b)²2^(k + 1)"),
        (r"$\sin x \not\equiv 90^\circ \pmod{7}$", "sin x ≢ 90° (mod 7)"),
        (r"$10^40 \mathrm{~kg}$", "10⁴⁰ kg"),
        (r"$50% = 1,000$", "50% = 1,000"),
        (r"\begin{aligned} a &= b \\ c &= d \end{aligned}", "a = b; c = d"),
        (r'{"reasoning": "So $\\frac{1}{2}$."}', '{"reasoning": "So 1/2."}'),
        ("$\frac{1}{2}$", "1/2"),  # JSON has taken its backslash for a form feed
    ],
)
def test_formulas_are_found_and_can_be_read_on_one_line(text, plain):
    assert readable(text) == plain
    assert "<math" in typeset(text)


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "From $5-$10, or 5$ or 6$, or $ 5 + $ 10.",
        "He paid $5, or US$ 7.",
        r"Run `\pi $x$` on C:\users\alpha, with '\to' and '$ab$'.",
        "```\necho $a$\n```",
        "$$ one\n\ntwo $$",
        r"$\frac{1}$ $\frac{1}{2$ $\nosuch x$ $x^1^2$ $\left( x$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$ $\unicode{x3c}$",
        r"$\def\a{\a\a}\a$ $\newcommand{\b}{\b\b}\b$",
        r"$1\phantom{0}$ $1\llap{0}$ $\rule{99em}{99em}$",
        "$" + "x^{" * 300 + "}" * 300 + "$",
        "$" + "x+" * 1_000 + "x$",
        " " * MOST + "$x$",
    ],
    ids=lambda text: text.strip()[:30],
)
def test_prices_code_and_what_cannot_be_set_stay_as_written(text):
    assert formulas(text) == []
    assert typeset(text).unescape() == text


def test_a_formula_holds_no_markup_colour_or_distance_of_its_own():
    text = r'<i> $\text{<img src=x onerror="a"> &#x202e;} \color{white}{y} \hspace{900em} z$'

    root = ElementTree.fromstring(f"<p>{typeset(text)}</p>")

    assert {part.tag for part in root.iter() if part.tag[0] != "m"} == {"p", "span"}
    assert [part.attrib for part in root.find("span/math").iter() if part.attrib] == []
    assert re.sub(r"\s", " ", "".join(root.itertext())) == r'<i> <img src=x onerror="a"> \u202eyz'


PIECES = r"$ $$ \( \) { } ^ _ & \\ < > ' x 12 \frac \sqrt \text{ \left( \right) \begin{cases}"


@given(st.lists(st.sampled_from([*PIECES.split(), r"\end{cases}", " ", "\n", "\x00", "\ud800"])))
def test_any_text_gives_well_formed_markup_and_spans_in_order(pieces):
    for text in ("".join(pieces), rf"\({''.join(pieces)}\)"):
        ElementTree.fromstring(f"<p>{typeset(text)}</p>")
        ends = [at for formula in formulas(text) for at in formula.span]
        assert ends == sorted(ends)


def test_a_long_formula_can_wrap_after_its_operators():
    assert typeset("$a + b = -(c + d)$").count("<math") == 3


def test_a_span_grows_to_cut_no_formula():
    widened = widener("So $a + b$ is $c$.")

    assert [*map(widened, [(0, 5), (8, 13), (10, 14)])] == [(0, 10), (3, 13), (10, 14)]


def test_spaces_that_cannot_be_seen_are_marked_in_quoted_strings_only():
    assert spaced("['a b', ' a  b ', \"\ta\n\"]") == "['a b', '␣a␣␣b␣', \"⇥a↵\"]"
    assert spaced(prose := "It's  the tenants' and 'their' turn.") == prose
    assert typeset("'  a'", verbatim=True).unescape() == "'  a'"
