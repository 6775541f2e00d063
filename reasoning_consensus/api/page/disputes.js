// Pairs of claims that cannot both hold.

import { dismiss, settle } from "./actions.js";
import { button, firstFew, folded, h } from "./dom.js";
import { typeset } from "./maths.js";
import { count } from "./words.js";

const OPEN = 2; // disputes of one claim, before the rest fold away

export function disputesPanel(file) {
  const { disputes, no_dispute } = file.told.brief;
  const lesser = disputes.filter(({ is_main }) => !is_main);
  return [
    h("h2.kicker", { tabindex: -1 }, "In dispute"),
    no_dispute && h("p", no_dispute),
    listed(file, disputes.filter(({ is_main }) => is_main)),
    lesser.length > 0 && folded(count(lesser.length, no_dispute ? "settled dispute" : "other dispute"), () => listed(file, lesser)),
  ];
}

export function disputesOf(file, id) {
  const own = file.told.brief.disputes.filter(({ sides }) => sides.some(({ claim }) => claim === id));
  return own.length > 0 && [h("h3", "In dispute"), firstFew(own, OPEN, (some) => listed(file, some))];
}

function listed(file, points) {
  const side = ({ claim, text, held }) => h("p.said", file.claimLink(claim, 220, text), " ", h("span.note", typeset(held)));
  return points.map((point) => h("div.dispute",
    side(point.sides[0]), h("p.against", "against"), side(point.sides[1]),
    point.note && h("p.note", point.note),
    file.isLatest && !point.sides.some(({ rejected }) => rejected) && h("div.actions",
      button("Settle…", () => settle(file, point)),
      button("Dismiss…", () => dismiss(file, point)))));
}
