// The result before and after an override.

import { undo } from "./actions.js";
import { button, h, table } from "./dom.js";
import { DEEDS, answerName, count, figure, percent, shortened } from "./words.js";

function change({ before, after }, tense) {
  const name = ({ answer, tied }) => (answer === null ? "no answer" : `${answer}${tied ? " (tied)" : ""}`);
  const [stays, changes] = tense === "past" ? ["stays", "changed"] : ["would stay", "would change"];
  const isComparable = before.confidence !== null && after.confidence !== null;
  const sureness = isComparable ? ` Confidence: ${percent(before.confidence)} before, ${percent(after.confidence)} after.` : "";
  if (name(before) !== name(after)) return `The result ${changes} from ${name(before)} to ${name(after)}.${sureness}`;
  return `The result ${stays} ${name(after)}.${sureness}`;
}

function traces({ traces, fallen }) {
  return fallen.length ? `${traces - fallen.length} of ${count(traces, "trace")} left` : count(traces, "trace");
}

function standings({ before, after }) {
  const answers = new Map([...before.answers, ...after.answers].map((answer) => [answer.label, answer]));
  const cell = (result, label) => {
    const answer = result.answers.find((other) => other.label === label);
    if (!answer || answer.barred) return h("td", answer ? "cannot win" : "no trace");
    return h("td.whole", label === result.answer ? h("b", `${percent(answer.share)}, wins`) : percent(answer.share),
      h("div.note", `weight ${figure(answer.weight)}, ${traces(answer)}`));
  };
  return table(["Answer", "Share before", "Share after"], [...answers].map(([label, answer]) =>
    h("tr", h("td", shortened(answerName(answer), 70)), cell(before, label), cell(after, label))));
}

export function comparison(outcome) {
  const { entry, before, after } = outcome;
  const named = after.overrides.find((override) => override.entry === entry.number)?.claims ?? [];
  const inherits = entry.action !== "reject_claim" && after.claims.some(({ id, rejected }) => rejected && named.includes(id));
  const outdates = before.review?.state === "current" && after.review?.state === "out of date";
  return [
    h("p", h("b", change(outcome, "future")), outdates && ` The review by ${before.review.by} would go out of date.`),
    inherits && h("p", h("b", entry.action === "join"
      ? "One of these claims is rejected, so the joined claim would be too." : "This claim is rejected, and the split does not lift that.")),
    standings(outcome),
  ];
}

export function recorded(file, outcome) {
  const { entry, before, after } = outcome;
  const isRevised = before.revision !== after.revision;
  return h("div.notice.good.news", { role: "status", tabindex: -1 },
    h("div",
      `${DEEDS[entry.action]}${entry.undoes ? ` ${entry.undoes}` : ""}. `,
      isRevised && [h("b", change(outcome, "past")), ` This is revision ${after.revision}. `],
      `Logged as entry ${entry.number}, by ${entry.by}.`,
      isRevised && h("details", h("summary", "Before and after"), standings(outcome))),
    entry.action !== "undo" && button("Undo…", () => undo(file, entry.number)));
}
