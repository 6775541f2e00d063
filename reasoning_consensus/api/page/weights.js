// Each answer's share and weight, and the claims that decide between them.

import { firstFew, gauge, h, table, tag } from "./dom.js";
import { typeset } from "./maths.js";
import { link, toDrawing } from "./place.js";
import { answerName, figure, models, percent } from "./words.js";

const LISTED = 5; // claims under one sentence, before the rest fold away

export function weightsTab(file) {
  const { result, told } = file;
  if (!result.answers.length) return { element: h("p.empty", "There is nothing to weigh, since no trace has been scored.") };
  const byVote = result.rule === "vote";
  const rows = result.answers.map((answer) => row(file, answer));
  return {
    element: h("div",
      h("div.shares", table(["Answer", byVote ? "Share of the vote" : "Share of the weight", "#Weight", "Traces"], rows)),
      h("div.decides",
        h("p.note", `A share is an answer’s part of all the ${byVote ? "votes that stand" : "weight"}. `,
          `It measures agreement, and is not the probability of being right. Scored by ${told.method}. `, typeset(told.majority)),
        remarks(file))),
  };
}

function row({ result, consensus }, answer) {
  return h(answer === consensus ? "tr.wins" : "tr",
    h("td", link(toDrawing(`proof:${answer.label}`), typeset(answerName(answer), 200)), h("div.note", models(answer.models))),
    h("td.whole", answer.barred ? tag("cannot win", "alarm") : [gauge(answer.share), percent(answer.share)]),
    h("td.number", figure(answer.weight)),
    h("td.whole", `${answer.traces} of ${result.traces_scored} `, answer.label === result.majority && tag("majority")));
}

function remarks(file) {
  const list = (ids) => h("ul.claims", ids.map((id) => h("li", file.claimLink(id))));
  return file.told.decides.map(({ topic, sentence, claims }, n, all) => [
    topic !== all[n - 1]?.topic && h("h2", topic),
    h("p", typeset(sentence)),
    claims.length > 0 && firstFew(claims, LISTED, list),
  ]);
}
