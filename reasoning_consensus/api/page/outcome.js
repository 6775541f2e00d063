// What an auditor's act is about, and the result before and after it.

import { h, table } from "./dom.js";
import { typeset } from "./maths.js";
import { answerName, count, figure, percent, sentenceCase } from "./words.js";

const QUOTED = 3; // wordings of one group of steps
const ROLES = { split: ["Split off: ", "Left in place: "], dispute: ["", "Against: "], dismiss: ["", "Against: "] };

export const deed = ({ told }, { action, undoes }) => `${sentenceCase(told.deeds[action])}${undoes ? ` ${undoes}` : ""}`;

export function subject(file, { action, undoes, trace, steps }) {
  const stored = file.traces.get(trace);
  const quoted = (group, n) => {
    const texts = [...new Set(group.map(({ text }) => text))];
    const shown = texts.slice(0, QUOTED).map((text, place) => [place > 0 && " / ", "“", typeset(text, 200), "”"]);
    return h("p.said", ROLES[action]?.[n], shown, texts.length > QUOTED && " / …");
  };
  return [
    h("b", deed(file, { action, undoes })),
    trace && h("p", stored ? `Trace ${stored.position + 1}: ${stored.model}` : "A trace that is no longer stored"),
    steps.map(quoted),
  ];
}

function traces({ traces, fallen }) {
  return fallen.length ? `${traces - fallen.length} of ${count(traces, "trace")} left` : count(traces, "trace");
}

export function standings({ before, after }) {
  const answers = new Map([...before.answers, ...after.answers].map((answer) => [answer.label, answer]));
  const cell = (result, label) => {
    const answer = result.answers.find((other) => other.label === label);
    if (!answer || answer.barred) return h("td", answer ? "cannot win" : "no trace");
    return h("td", label === result.answer ? h("b", `${percent(answer.share)}, wins`) : percent(answer.share),
      h("div.note", `weight ${figure(answer.weight)}, ${traces(answer)}`));
  };
  return table(["Answer", "Share before", "Share after"], [...answers].map(([label, answer]) =>
    h("tr", h("td", typeset(answerName(answer), 70)), cell(before, label), cell(after, label))));
}

export const comparison = (outcome) =>
  [h("p", h("b", typeset(outcome.effect))), outcome.side_effects.map((sentence) => h("p", sentence)), standings(outcome)];
