// The drawings, one or two side by side, and the choice of what each shows.

import { about, request } from "./api.js";
import { canvas } from "./canvas.js";
import { button, fill, h, options, select } from "./dom.js";
import { inPlainSigns } from "./maths.js";
import { go, link } from "./place.js";
import { answerName, count, figure, sentenceCase, shortened, spaced } from "./words.js";

export function reasoningTab(file) {
  if (!file.claims.size) return { element: h("p.empty", "There is nothing to draw, since no trace has been scored.") };
  const [best, rival] = file.result.answers;
  const first = `proof:${best.label}`;
  const compare = button("Compare", () => go({ beside: rival ? `proof:${rival.label}` : "graph" }));
  const left = pane(file, "view", "Show", compare);
  const right = pane(file, "beside", "Beside it", button("Close", () => (go({ beside: null }), left.focus())));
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

/** A view is `graph`, `proof:LABEL`, `top2:LABEL`, `trace:ID` or `around:ID`. */
function parse(view) {
  const [, kind, rank, of] = view.match(/^([a-z]*)(\d*):?(.*)$/s);
  return { view: kind === "top" ? "proof" : kind, rank, of };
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
    fill(caption, describe(file, wanted, name));
    const unaltered = file.isUnaltered && wanted.view !== "trace";
    const parameters = { ...wanted, revision: file.result.revision, unaltered };
    drawing.load(async () => (await request(about(file.uid, "/drawing"), parameters)).text());
  }
  return { element, show, focus: () => picker.focus() };
}

function choices({ result, traces, consensus, isLatest }) {
  const brief = (answer, length) => shortened(spaced(answer), length);
  const group = (label, pairs) => pairs.length > 0 && h("optgroup", { label }, options(pairs));
  const proofs = (answer) => group(`${answer === consensus ? "Consensus" : "Rival"} ${brief(answerName(answer), 60)}`, [
    [`proof:${answer.label}`, `Strongest proof of ${answer === consensus ? "" : "rival "}${brief(answer.label, 40)}`],
    ...answer.top_proofs.map((_, n) => [`top${n + 1}:${answer.label}`, `Top proof ${n + 1} of ${brief(answer.label, 40)}`]),
  ]);
  const own = [...traces.values()].filter((trace) => isLatest && trace.steps.length);
  return [
    result.answers.map(proofs),
    group("Everything", [["graph", `The whole graph (${count(result.claims.length, "claim")})`]]),
    group("One trace’s own reasoning", own.map((trace) =>
      [`trace:${trace.id}`, `Trace ${trace.position + 1}: ${shortened(trace.model, 40)}, ${brief(trace.verdict ?? "no answer", 20)}`])),
  ];
}

function describe(file, { view, rank, of }, name) {
  if (view === "graph") return "Every claim of every scored trace. Thick lines are the consensus’s strongest proof. Open a claim to pick out its lines.";
  if (view === "around") return "What this claim rests on directly, and what rests directly on it.";
  if (view === "trace") return "One trace’s steps in its own words, with the weights of the claims that they belong to.";
  const answer = file.result.answers.find(({ label }) => label === of);
  const proof = rank ? answer?.top_proofs[rank - 1] : answer?.strongest_proof;
  return proof && [
    rank ? `Top proofs are the fullest: this one’s weights sum to ${figure(proof.score)}. ` : "The best argument at each step. ",
    rank && !answer.top_proofs_exact && "The search for them was cut short. ",
    h(proof.stitched ? "b" : "span", `${sentenceCase(file.told.makers[of][rank || 0])}.`),
    !rank && answer.top_proofs[0]?.claims.length > proof.claims.length
      && [" ", link({ [name]: `top1:${of}` }, "See a fuller argument")],
  ];
}

function legend() {
  const entry = (term, meaning) => h("div", h("dt", term), h("dd", meaning));
  return h("dl.legend",
    entry("AND", "All of these premises are needed."),
    entry("OR", "Any one of these arguments is enough, and the strongest counts."),
    entry("UNLESS", "An objection, on a dashed line. It lowers the claim’s weight."),
    entry("3 traces", "On a line: how many traces make that very inference."),
    entry("Weight", "From 0 to 1: how widely a claim is held, and how well it is supported."),
    entry("Model alone", "A fact, in a dashed box, that was not found in the question or context."),
    entry("Keys", "↑ a premise, ↓ what follows, ← → previous and next, Enter opens, + − zoom, 0 fits."));
}
