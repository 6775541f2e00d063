"""What a result draws in a notebook, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.builders import question, trace

MARKUP = "</style><img src=x onerror=alert(1)>"

# Classes and elements that the result's own styles name.
NEIGHBOURS = """<div id="other"><h2>a</h2><p class="verdict note">b</p><figure class="drawing">
<span class="formula text heading">c</span></figure></div>"""
STYLES = """() => [document.body, ...document.querySelectorAll("#other *")].map(element => {
  const style = getComputedStyle(element);
  return ["color", "font", "border", "padding", "background", "whiteSpace"].map(k => style[k]);
})"""
# Of each text outside the drawing against the page, as WCAG defines it.
CONTRASTS = """paper => {
  const pen = document.createElement("canvas").getContext("2d");
  const light = colour => {
    for (pen.fillStyle of [paper, colour]) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map(v => (v / 255) ** 2.2);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  return [...document.querySelectorAll(".brief *")]
    .map(text => light(getComputedStyle(text).color) / light(paper)).map(r => Math.max(r, 1 / r));
}"""


@pytest.mark.parametrize(("ink", "paper"), [("#212121", "#fff"), ("#d4d4d4", "#1e1e1e")])
def test_a_result_is_legible_in_any_theme_and_styles_only_itself(store, chromium, ink, paper):
    traces = [trace(answer, f"f; g; {answer} < f+g") for answer in "XXY"]
    for each, sign in zip(traces, ["=", "=", "<"], strict=True):
        each["dag"]["nodes"][0] |= {"text": rf"So $x {sign} \frac{{1}}{{2}}$.", "cluster": sign}
        each["dag"]["nodes"][1]["text"] = MARKUP
    store.ingest(question(*traces, question=f"Is it $5 or $10? {MARKUP}"))
    sides = [claim.id for claim in store.show("q").claims if "frac" in claim.text]
    store.audit.override("q", {"action": "dispute", "claims": sides, "reason": "Not both."})
    with chromium.new_page() as page:
        page.set_content(f'<body style="color: {ink}; background: {paper}">{NEIGHBOURS}<main>')
        before = page.evaluate(STYLES)

        page.locator("main").evaluate(
            "(cell, output) => cell.innerHTML = output", store.show("q")._repr_html_()
        )

        assert page.evaluate(STYLES) == before
        assert min(page.evaluate(CONTRASTS, paper)) >= 4.5
        expect(page.locator("main .verdict")).to_have_css("border-top-width", "2px")
        expect(page.locator("main .question")).to_have_text(f"Is it $5 or $10? {MARKUP}")
        expect(page.locator("main .dispute math mfrac")).to_have_count(2)
        expect(page.locator("main svg .wins .frame")).to_have_css("fill", "rgb(233, 246, 238)")
        expect(page.locator("img, script, a")).to_have_count(0)


def test_a_long_proof_is_told_but_not_drawn(store):
    steps = [f"s{n} < s{n - 1}" for n in range(1, 40)]
    store.ingest(question(trace("X", "; ".join(["s0", *steps, "x < s39"]))))

    output = store.show("q")._repr_html_()

    assert 'class="outline"' in output
    assert "<svg" not in output
