// A proof as a few numbered lines, and which of them to check.

import { button, fill, folded, h } from "./dom.js";
import { shownProof, wordingIn } from "./file.js";
import { typeset } from "./maths.js";
import { link, toClaim, toDrawing } from "./place.js";
import { count, sentenceCase } from "./words.js";

// Characters, so that ten lines fit a screen. A claim's panel has all of it.
const [LINE, WARNING] = [200, 125];

export function proofTab(file) {
  if (!file.consensus) return { element: h("p.empty", "There is no answer, and so no proof.") };
  return { element: h("div.why", outline(file, file.consensus)) };
}

export function outline(file, answer) {
  const { makers, lines, folded: rest, remark } = file.told.brief.proofs[answer.label];
  const proof = shownProof(answer);
  const steps = (ids) => h("ul.claims", ids.map((id) => h("li", file.claimLink(id, 400, wordingIn(proof, id)))));
  return [
    h("p.caption", answer.proof ? "The most typical argument. " : "The strongest proof. ",
      h(proof.stitched ? "b" : "span", `${sentenceCase(makers)}. `), link(toDrawing(`proof:${answer.label}`), "Draw it")),
    remark ? h("p.notice.caution", remark) : h("ol.outline", lines.map((each) => line(file, each, steps))),
    rest.length > 0 && folded(h("span.note", `${count(rest.length, "more step")} to the answer`), () => steps(rest)),
  ];
}

function line(file, { claim, text, note, warnings, folded: leading }, steps) {
  const [warning, ...others] = warnings;
  const beneath = h("div");
  const unfold = button(note, () => {
    const isOpen = unfold.ariaExpanded === "true";
    unfold.ariaExpanded = String(!isOpen);
    fill(beneath, !isOpen && steps(leading));
  }, { class: "note unfold", "aria-expanded": "false" });
  return h("li",
    h("div.said", file.claimLink(claim, LINE, text), " ", leading.length ? unfold : h("span.note", note)),
    warning && h("p.warning", typeset(warning, WARNING), others.length > 0 && [" ", link(toClaim(claim), `${others.length} more`)]),
    beneath);
}

export function checks({ told }) {
  const items = told.brief.checks.map(({ claim, sentence }) => h("li", link(toClaim(claim), typeset(sentence))));
  return items.length > 0 && [h("h2", "To check"), h("ul.checks", items)];
}
