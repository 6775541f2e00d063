// What an auditor can do. Each opens the dialog of override.js.

import { field, h, tag } from "./dom.js";
import { typeset } from "./maths.js";
import { subject } from "./outcome.js";
import { override } from "./override.js";
import { count, hasAll } from "./words.js";

const REJECTION = "A rejected claim weighs 0, and an answer that has no proof without it cannot win.";

const quote = (text) => h("blockquote", { dir: "auto" }, typeset(text, 600));

export const rejectClaim = (file, claim) => override(file, {
  verb: "Reject the claim",
  of: claim.id,
  body: [quote(claim.text), h("p", REJECTION)],
  request: () => ({ action: "reject_claim", claim: claim.id }),
});

export const rejectTrace = (file, trace) => override(file, {
  verb: "Reject the trace",
  of: trace.id,
  body: h("p", h("b", `Trace ${trace.position + 1}, by ${trace.model},`), " will leave the vote. Its text is kept."),
  request: () => ({ action: "reject_trace", trace: trace.id }),
});

export const review = (file) => override(file, {
  verb: "Mark as reviewed",
  body: h("p", `This records that you have reviewed revision ${file.result.revision}. `,
    "If the result changes later, the review is shown as out of date."),
  request: () => ({ action: "review" }),
  isReview: true,
});

export const undo = (file, number) => override(file, {
  verb: `Undo entry ${number}`,
  body: [
    h("blockquote", file.log.entries.filter((entry) => entry.number === number).map((entry) => subject(file, entry))),
    h("p", "It will no longer count. It stays in the log, and so does this undo."),
  ],
  request: () => ({ action: "undo", entry: number }),
});

export function split(file, claim, sources) {
  const choice = checklist("Steps that do not belong", sources, (source) => {
    const position = file.traces.get(source.trace)?.position ?? NaN;
    return { text: source.text, note: `Trace ${position + 1}: ${source.model}` };
  });
  override(file, {
    verb: "Split the claim",
    of: claim.id,
    body: [quote(claim.text), h("p", "The steps that you tick leave this claim, and together form a new one."), choice.element],
    request() {
      const steps = choice.ticked().map(({ trace, step }) => ({ trace, step }));
      return steps.length ? { action: "split", claim: claim.id, steps } : null;
    },
  });
}

export function join(file, claim) {
  const isConclusion = ({ type }) => type === "Conclusion";
  const others = mostAlike(file, claim).filter((other) => isConclusion(other) === isConclusion(claim));
  const choice = checklist("Claims that say the same, the most alike in wording first", others, describeClaim);
  override(file, {
    verb: "Join the claims",
    of: claim.id,
    body: [quote(claim.text), h("p", "The claims that you tick become one with this claim."), choice.element],
    request() {
      const ids = choice.ticked().map(({ id }) => id);
      return ids.length ? { action: "join", claims: [claim.id, ...ids] } : null;
    },
  });
}

export function dispute(file, claim) {
  const taken = file.result.disputes.filter(({ claims }) => claims.includes(claim.id)).flatMap(({ claims }) => claims);
  const others = mostAlike(file, claim).filter(({ id }) => !taken.includes(id));
  const choice = checklist("The claim against it, the most alike in wording first", others, describeClaim, "radio");
  override(file, {
    verb: "Add the dispute",
    of: claim.id,
    body: [quote(claim.text), h("p", "This records that the two claims cannot both hold. It changes no weight."), choice.element],
    request() {
      const [other] = choice.ticked();
      return other ? { action: "dispute", claims: [claim.id, other.id] } : null;
    },
  });
}

export function dismiss(file, { sides }) {
  const claims = sides.map(({ claim }) => claim);
  override(file, {
    verb: "Dismiss the dispute",
    of: claims,
    body: [sides.map(({ text }) => quote(text)), h("p", "This records that the two claims can both hold. It changes no weight.")],
    request: () => ({ action: "dismiss", claims }),
  });
}

export function settle(file, { sides }) {
  const choice = checklist("The side to reject", sides, ({ text, held }) => ({ text, note: typeset(held) }), "radio");
  override(file, {
    verb: "Settle the dispute",
    of: sides.map(({ claim }) => claim),
    body: [h("p", REJECTION), choice.element],
    request() {
      const [side] = choice.ticked();
      return side ? { action: "reject_claim", claim: side.claim } : null;
    },
  });
}

/** The other claims that have steps, by the words that they share with this one. */
function mostAlike({ result }, claim) {
  const words = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const own = words(claim.text);
  const likeness = (other) => {
    const theirs = [...words(other.text)];
    return theirs.filter((word) => own.has(word)).length / (theirs.length + own.size || 1);
  };
  return result.claims
    .filter((other) => other !== claim && other.type !== "Answer")
    .map((other) => [likeness(other), other]).sort(([a], [b]) => b - a).map(([, other]) => other);
}

const describeClaim = ({ text, type, traces, rejected }) =>
  ({ text, note: `${type}, held by ${count(traces, "trace")}`, rejected });

function checklist(legend, items, describe, type = "checkbox") {
  const boxes = items.map(() => h("input", { type, name: "ticked" }));
  const described = items.map(describe);
  const rows = described.map(({ text, note, rejected }, n) => h("label", boxes[n],
    h("span", h(rejected ? "s" : "span", typeset(text, 400)), " ", rejected && tag("rejected", "alarm"), h("span.note", note))));
  const oninput = () => rows.forEach((row, n) => {
    row.hidden = !boxes[n].checked && !hasAll(`${described[n].text} ${row.textContent}`, find.value);
  });
  const find = h("input", { type: "search", oninput, onkeydown: (event) => event.key === "Enter" && event.preventDefault() });
  return {
    element: h("fieldset", h("legend", legend), items.length > 8 && field("Find", find),
      h("div.checklist", rows.length ? rows : "There are none.")),
    ticked: () => items.filter((_, n) => boxes[n].checked),
  };
}
