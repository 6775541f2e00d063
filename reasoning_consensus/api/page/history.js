// The audit log, the notice of a new entry, and the revisions.

import { undo } from "./actions.js";
import { button, h, table, tag } from "./dom.js";
import { typeset } from "./maths.js";
import { deed, standings, subject } from "./outcome.js";
import { link } from "./place.js";
import { percent, when } from "./words.js";

const STATES = {
  "active": ["in force", "strong"],
  "stale": ["stale", "caution", "What it names is gone, so it has no effect."],
  "undone": ["undone", "plain"],
  "current": ["current", "good"],
  "out of date": ["out of date", "caution", "The result has changed since."],
};

export function logTab(file) {
  const { entries, fault } = file.log;
  if (!entries.length && !fault) {
    return { element: h("p.empty", "No auditor has acted on this question. Open a claim or a trace to overrule it.") };
  }
  const rows = entries.toReversed().map((entry) => {
    const [state, tone, meaning] = STATES[entry.state] ?? [];
    const canUndo = file.isLatest && state && entry.state !== "undone";
    return h("tr",
      h("td", entry.number),
      h("td.subject", subject(file, entry), entry.reason && h("p.words", h("span.note", "Reason: "), entry.reason)),
      h("td", entry.by,
        h("div.note", when(entry.at)),
        h("div.note", `at revision ${entry.revision}`, entry.imported && " of another store")),
      h("td",
        state && tag(state, tone), h("div.note", meaning),
        entry.imported && [tag("imported"), h("div.note", "The name and the time are the file’s word.")]),
      h("td", canUndo && button("Undo…", () => undo(file, entry.number), { "aria-label": `Undo entry ${entry.number}` })));
  });
  const chain = fault ? h("b", `The log’s hash chain is broken: ${fault}.`)
    : ["The log’s hash chain verifies. It ends in ", h("code", entries.at(-1).hash)];
  return { element: h("div", table(["Entry", "What and why", "Who", "State", "Action"], rows), h("p.foot.note", h("span", chain))) };
}

export function recorded(file, outcome) {
  const { entry, before, after } = outcome;
  const isRevised = before.revision !== after.revision;
  return h("div.notice.good.news", { role: "status", tabindex: -1 },
    h("div",
      `${deed(file, entry)}. `,
      isRevised && [h("b", typeset(outcome.effect)), ` This is revision ${after.revision}. `],
      `Logged as entry ${entry.number}, by ${entry.by}.`,
      isRevised && h("details", h("summary", "Before and after"), standings(outcome))),
    entry.action !== "undo" && button("Undo…", () => undo(file, entry.number)));
}

export function revisionsTab({ revisions, result, isUnaltered }) {
  if (!revisions.length) return { element: h("p.empty", "This question has no result yet.") };
  const open = (at, label) => link({ at, tab: null, view: null, beside: null, claim: null, trace: null }, label);
  const rows = revisions.toReversed().map((summary) => {
    const { revision, revised_at, cause, answer, share, confidence } = summary;
    const isLatest = revision === result.latest_revision;
    return h("tr",
      h("td", open(isLatest ? null : revision, `Revision ${revision}`), " ",
        isLatest && tag("latest"), !isUnaltered && revision === result.revision && tag("on show", "strong")),
      h("td", when(revised_at)), h("td", cause, h("div.note", summary.method)),
      h("td", typeset(answer ?? "no answer", 40), confidence !== null && h("div.note", `confidence ${percent(confidence)}`)),
      h("td.number", share !== null && percent(share)));
  });
  return {
    element: h("div", table(["Revision", "When", "Cause", "Answer", "#Share"], rows),
      h("p.foot", open("unaltered", "The models’ own consensus, without any override"))),
  };
}
