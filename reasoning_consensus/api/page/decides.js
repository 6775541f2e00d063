// What decides this answer.

import { h } from "./dom.js";
import { typeset } from "./maths.js";
import { link } from "./place.js";

const LISTED = 5; // claims under one sentence, before the rest fold away

export function decides(file) {
  const heading = h("h2.lead", { tabindex: -1 }, "What decides this answer");
  if (!file.consensus) return [heading, h("p", "There is no answer.")];

  const { parting } = file.result.decision;
  const remarks = file.told.decides.map(({ topic, sentence, claims, in_brief }, n, all) => [
    topic !== all[n - 1]?.topic && h("h3", topic),
    in_brief && claims.length ? h("details", h("summary", typeset(sentence)), listed(file, claims))
      : [h("p", typeset(sentence)), listed(file, claims)],
  ]);
  const compare = parting && link({ tab: null, view: null, beside: `proof:${parting.rival}` }, "Compare the two proofs side by side");
  return [heading, remarks, compare && h("p", compare)];
}

function listed(file, ids) {
  const list = (some) => h("ul.claims", some.map((id) => h("li", file.claimLink(id))));
  const rest = ids.slice(LISTED);
  return ids.length > 0 && [list(ids.slice(0, LISTED)), rest.length > 0 && h("details", h("summary", `${rest.length} more`), list(rest))];
}
