// The panel of one claim: where it comes from, why it weighs what it does, and who said it.

import { dispute, join, rejectClaim, split, undo } from "./actions.js";
import { about, get } from "./api.js";
import { arithmetic } from "./arithmetic.js";
import { claimTags } from "./claims.js";
import { disputesOf } from "./disputes.js";
import { button, firstFew, h } from "./dom.js";
import { excerpt } from "./excerpts.js";
import { shownProof, wordingIn } from "./file.js";
import { typeset } from "./maths.js";
import { go, link, toDrawing } from "./place.js";
import { count, letter, models, sentenceCase } from "./words.js";

const OPEN = 6; // source steps, before the rest fold away

export async function claimPanel(file, id) {
  const claim = file.claims.get(id);
  if (!claim) return [h("h2.lead", { tabindex: -1 }, "No such claim"), h("p", "This revision has no claim with that id.")];
  const latest = file.isLatest ? await get(about(file.uid, `/claims/${encodeURIComponent(id)}`)) : null;
  const explanation = latest?.revision === file.result.revision ? latest : null;
  const decisive = file.decisive.get(id);
  return [
    h("p.kicker", claim.type, " ", claimTags(file, claim)),
    h("h2.lead.said", { tabindex: -1, dir: "auto" }, typeset(file.textOf(id))),
    wordings(file, id),
    decisive && h("p", h("b", typeset(decisive))),
    overrides(file, id),
    h("div.actions",
      explanation && claim.type !== "Answer" && [
        !claim.rejected && button("Reject…", () => rejectClaim(file, claim)),
        explanation.sources.length > 1 && button("Split…", () => split(file, claim, explanation.sources)),
        button("Join…", () => join(file, claim)),
        button("Dispute…", () => dispute(file, claim)),
      ],
      button("Draw neighbours", () => go(toDrawing(`around:${id}`)))),
    disputesOf(file, id),
    claim.type === "Fact" && [h("h3", "Where it comes from"), passages(file, claim)],
    h("h3", "Its weight"),
    arithmetic(file, claim, explanation),
    h("h3", "Who said it"),
    h("p", `${count(claim.traces, "trace")}: ${models(claim.models)}`),
    explanation ? sources(file, explanation.sources) : h("p.note",
      "Their own words are shown only for the latest result. ",
      latest ? button("Load the newer revision", () => file.reopen()) : link({ at: null }, "Go to it")),
    h("p.note", "Claim ", h("code", id)),
  ];
}

/** The words on which a reader may have clicked, where they are not the heading's. */
function wordings({ result }, id) {
  return result.answers.map((answer) => {
    const text = wordingIn(shownProof(answer), id);
    return text && [
      h("p.note", "In the proof of ", typeset(answer.label, 40), ":"),
      h("blockquote", { dir: "auto" }, typeset(text)),
    ];
  });
}

function overrides(file, id) {
  const done = { reject_claim: "Rejected", split: "Split", join: "Joined", dispute: "Disputed", dismiss: "Dispute dismissed" };
  return file.result.overrides.filter(({ claims }) => claims.includes(id)).map(({ entry, action, by, reason }) =>
    h("div.notice.caution",
      h("span.words", h("b", `${done[action]} by ${by}: `), reason),
      file.isLatest && button("Undo…", () => undo(file, entry))));
}

function passages({ result, provenance }, { id, passages, contradicts }) {
  const isContrary = contradicts.length > 0;
  const phrases = provenance.get(id).phrases.map(sentenceCase);
  if (!passages.length && !isContrary) {
    return h("p.notice.caution", h("span", h("b", `${phrases[0]}. `),
      "It may be true, and the search can miss a paraphrase."));
  }
  return (isContrary ? contradicts : passages).map(({ part, choice, span }, n) => {
    const text = choice ? result.choices.find((_, place) => letter(place) === choice) : result[part];
    return [h(isContrary ? "p.warning" : "p", `${phrases[n]}:`), h("blockquote", { dir: "auto" }, excerpt(text ?? "", span))];
  });
}

const sources = (file, steps) => firstFew(steps, OPEN, (some) => h("ul.sources", some.map((step) => source(file, step))));

function source(file, step) {
  const trace = file.traces.get(step.trace);
  return h("li",
    h("p", h("b", step.model), " ",
      trace && link({ trace: trace.id }, `Read trace ${trace.position + 1}`),
      trace && h("span.note", ", which answers ", typeset(trace.verdict ?? "nothing", 40))),
    trace && step.span
      ? h("blockquote", { dir: "auto" }, excerpt(trace.text, step.span))
      : [h("blockquote", { dir: "auto" }, typeset(step.text)), h("p.note", "This is the step as extracted. Its place in the trace is not known.")],
    h("p.note", typeset(step.why)));
}
