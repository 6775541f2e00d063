// The list of traces, and the panel that shows one whole.

import { rejectTrace, undo } from "./actions.js";
import { parting } from "./dissent.js";
import { button, h, table, tag } from "./dom.js";
import { passage, typeset } from "./maths.js";
import { go, link, toDrawing } from "./place.js";

/** Why it does not count in the result on show, or null if it does. */
function whyUnscored({ result, isLatest }, trace) {
  const discard = result.discarded.find(({ trace_id }) => trace_id === trace.id);
  if (discard) return discard.reason;
  if (result.bundles.some(({ trace_ids }) => trace_ids.includes(trace.id))) return null;
  return isLatest ? trace.discard_reason ?? "work on it is not finished" : "it is not part of this result";
}

const FALLEN = "its reasoning needs a rejected claim";
const hasFallen = ({ result }, { id }) => result.answers.some(({ fallen }) => fallen.includes(id));

export function tracesTab(file) {
  const traces = [...file.traces.values()];
  if (!traces.length) return { element: h("p.empty", "This question has no traces yet.") };
  const rows = traces.map((trace) => {
    const why = whyUnscored(file, trace);
    return h("tr",
      h("td.subject", link({ trace: trace.id, claim: null }, `Trace ${trace.position + 1}: ${trace.model}`),
        h("div.note", { dir: "auto" }, typeset(trace.text.trim(), 150))),
      h("td", typeset(trace.verdict ?? "none", 40)),
      h("td.number", trace.steps.length),
      h("td", why ? [tag("no", "caution"), h("div.note", why)]
        : hasFallen(file, trace) ? [tag("no vote", "caution"), h("div.note", FALLEN)] : "yes"));
  });
  return {
    element: table(["Each is one model’s written reasoning", "Answer", "#Steps", "Counted"], rows),
    show: (place) => traces.forEach(({ id }, n) => rows[n].classList.toggle("chosen", id === place.trace)),
  };
}

/** Where a trace says a claim. Of an earlier revision, only its departure is known. */
function spansOf(file, trace, claim) {
  const isAnswer = file.answers.has(claim);
  const steps = file.isLatest ? trace.steps : file.result.departures.filter(({ trace_id }) => trace_id === trace.id);
  return steps.filter((step) => step.span && (isAnswer ? step.type === "Conclusion" : step.claim === claim)).map(({ span }) => span);
}

/** The words that were read as `claim`, if one is given, are highlighted. */
export function tracePanel(file, id, claim) {
  const trace = file.traces.get(id);
  if (!trace) return [h("h2.lead", { tabindex: -1 }, "No such trace"), h("p", "This question has no trace with that id.")];
  const why = whyUnscored(file, trace);
  const rejection = file.result.overrides.find((override) => override.trace === id);
  const isOfClaim = file.claims.has(claim);
  const departure = file.told.brief.rivals.flatMap(({ partings }) => partings).find((each) => each.trace === id);
  const step = ({ claim, text, type }) => h("li",
    file.isLatest && file.claims.has(claim) ? link({ claim, trace: null }, typeset(text)) : typeset(text),
    " ", h("span.note", type));
  return [
    h("p.kicker", `Trace ${trace.position + 1}`),
    h("h2.lead", { tabindex: -1 }, trace.model),
    h("p", trace.verdict === null ? "It gives no answer. " : ["It answers ", h("b", typeset(trace.verdict)), ". "],
      isOfClaim && link({ trace: null }, "Go to the claim")),
    why && h("div.notice.caution",
      h("span.words", h("b", "Not counted: "), rejection ? `rejected by ${rejection.by}. ${rejection.reason}` : why),
      rejection && file.isLatest && button("Undo…", () => undo(file, rejection.entry))),
    hasFallen(file, trace) && h("div.notice.caution", h("span", h("b", "It has no vote: "), FALLEN, ".")),
    file.isLatest && h("div.actions",
      !why && button("Reject this trace…", () => rejectTrace(file, trace)),
      trace.steps.length > 0 && file.claims.size > 0 && button("Draw its reasoning", () => go(toDrawing(`trace:${id}`)))),
    departure && [h("h3", "Where it goes wrong"), parting(departure)],
    h("h3", "Its whole text"),
    h("blockquote.words", { dir: "auto" }, passage(trace.text, { marks: isOfClaim ? spansOf(file, trace, claim) : [] })),
    trace.steps.length > 0 && [h("h3", "The steps read from it"), h("ol.steps", trace.steps.map(step))],
    h("p.note", "Trace ", h("code", id), trace.extractor && `, read by the extractor “${trace.extractor}”`),
  ];
}
