// The drawings, one or two side by side, and the choice of what each shows.

import { about, request } from "./api.js";
import { canvas } from "./canvas.js";
import { button, fill, h, options, select } from "./dom.js";
import { inPlainSigns } from "./maths.js";
import { go, link } from "./place.js";
import { answerName, count, figure, sentenceCase, shortened, spaced } from "./words.js";

export function drawingsTab(file) {
  if (!file.claims.size) return { element: h("p.empty", "There is nothing to draw, since no trace has been scored.") };
  const [best, rival] = file.result.answers;
  const first = `proof:${best.label}`;
  const compare = button("Compare", () => go({ beside: rival ? `proof:${rival.label}` : "graph" }));
  const left = pane(file, "view", "Show", compare);
  const right = pane(file, "beside", "Beside it", button("Close", () => (go({ tab: "drawings", beside: null }), left.focus())));
  const element = h("div", h("div.panes", left.element, right.element), legend());

  function show({ view, beside, claim }) {
    const wasComparing = document.activeElement === compare;
    compare.hidden = Boolean(beside);
    right.element.hidden = !beside;
    left.show(view ?? first, claim);
    if (beside) right.show(beside, claim);
    if (beside && wasComparing) right.focus();
  }
  return { element, show };
}

/** A view is `graph`, `proof:LABEL`, `strongest:LABEL`, `top2:LABEL`, `trace:ID` or `around:ID`. */
function parse(view) {
  const [, name, rank, of] = view.match(/^([a-z]*)(\d*):?(.*)$/s);
  if (name === "strongest") return { view: "proof", kind: name, of };
  return { view: name === "top" ? "proof" : name, rank, of };
}

function pane(file, name, label, action) {
  const picker = select(choices(file), "", (view) => go({ [name]: view }));
  for (const choice of picker.querySelectorAll("optgroup, option")) inPlainSigns(choice.label, (label) => (choice.label = label));
  const extra = h("option");
  const caption = h("p.caption");
  const drawing = canvas();
  const element = h("section.pane", { "aria-label": name === "view" ? "Drawing" : "Second drawing" },
    h("div.tools", h("label.picker", h("span", label), picker), drawing.tools, action), caption, drawing.element);
  let shown = null;

  function show(view, claim) {
    drawing.select(claim);
    if (view === shown) return;
    const isChange = shown !== null || name === "beside";
    if (isChange && document.activeElement !== picker) picker.scrollIntoView({ block: "nearest" });
    shown = view;
    const wanted = parse(view);
    extra.remove();
    if (![...picker.options].some(({ value }) => value === view)) {
      extra.value = view;
      picker.append(fill(extra, wanted.view === "around" ? "One claim and its neighbours" : "Not in this revision"));
    }
    picker.value = view;
    if (caption.contains(document.activeElement)) picker.focus();
    fill(caption, describe(file, wanted));
    const unaltered = file.isUnaltered && wanted.view !== "trace";
    const parameters = { ...wanted, revision: file.result.revision, unaltered };
    drawing.load(async () => (await request(about(file.uid, "/drawing"), parameters)).text());
  }
  return { element, show, focus: () => picker.focus() };
}

function choices({ result, traces, consensus, isLatest }) {
  const brief = (answer, length) => shortened(spaced(answer), length);
  const group = (label, pairs) => pairs.length > 0 && h("optgroup", { label }, options(pairs));
  const proofs = (answer) => {
    const { label, proof, top_proofs } = answer;
    const of = `of ${answer === consensus ? "" : "rival "}${brief(label, 40)}`;
    return group(`${answer === consensus ? "Consensus" : "Rival"} ${brief(answerName(answer), 60)}`, [
      ...(proof ? [[`proof:${label}`, `Typical proof ${of}`]] : []),
      [`${proof ? "strongest" : "proof"}:${label}`, `Strongest proof ${of}`],
      ...top_proofs.map((_, n) => [`top${n + 1}:${label}`, `Top proof ${n + 1} ${of}`]),
    ]);
  };
  const own = [...traces.values()].filter((trace) => isLatest && trace.steps.length);
  return [
    result.answers.map(proofs),
    group("Everything", [["graph", `The whole graph (${count(result.claims.length, "claim")})`]]),
    group("One trace’s own reasoning", own.map((trace) =>
      [`trace:${trace.id}`, `Trace ${trace.position + 1}: ${shortened(trace.model, 40)}, ${brief(trace.verdict ?? "no answer", 20)}`])),
  ];
}

function describe(file, { view, kind, rank, of }) {
  if (view === "graph") return "Every claim of every scored trace. Thick lines are the consensus’s proof. Open a claim to pick out its lines.";
  if (view === "around") return "What this claim rests on directly, and what rests directly on it.";
  if (view === "trace") return "One trace’s steps in its own words, with the weights of the claims that they belong to.";
  const answer = file.result.answers.find(({ label }) => label === of);
  if (!answer) return null;
  const caption = (what, proof, makers) => [what, " ", h(proof.stitched ? "b" : "span", `${sentenceCase(makers)}.`)];
  if (rank) {
    const proof = answer.top_proofs[rank - 1];
    const cut = answer.top_proofs_exact ? "" : " The search for them was cut short.";
    return proof && caption(`Top proofs are the fullest: this one’s weights sum to ${figure(proof.score)}.${cut}`, proof, file.told.makers[of][rank]);
  }
  return answer.proof && kind !== "strongest"
    ? caption("The argument that is most typical of this answer’s traces.", answer.proof, file.told.brief.proofs[of].makers)
    : caption("The best argument at each step.", answer.strongest_proof, file.told.makers[of][0]);
}

function legend() {
  const entry = (term, meaning) => h("div", h("dt", term), h("dd", meaning));
  return h("dl.legend",
    entry("AND", "All of these premises are needed."),
    entry("OR", "Any one of these arguments is enough, and the strongest counts."),
    entry("UNLESS", "An objection, on a dashed line. It lowers the claim’s weight."),
    entry("3 traces", "On a line: how many traces make that very inference."),
    entry("Weight", "From 0 to 1: how widely a claim is held, and how well it is supported."),
    entry("Dashed box", "A fact that was not found in the question or context."),
    entry("Disputed", "Another claim contradicts it. Open it to see which."),
    entry("Keys", "↑ a premise, ↓ what follows, ← → previous and next, Enter opens, + − zoom, 0 fits."));
}
