// The answers that lost, and the steps at which their traces go wrong.

import { folded, h } from "./dom.js";
import { typeset } from "./maths.js";
import { outline } from "./outline.js";
import { link, toDrawing } from "./place.js";
import { count } from "./words.js";

const QUOTED = 240; // characters of a step

export function dissent(file) {
  const { result, told, consensus } = file;
  const isShown = ({ is_serious, label }) => is_serious || result.positions.includes(label);
  const lesser = told.brief.rivals.filter((each) => !isShown(each));
  const listed = (rivals) => rivals.map((each) => rival(file, each));
  return told.brief.rivals.length > 0 && [
    h("h2", !consensus ? "Answers that cannot win" : result.open_ended ? "Other positions" : "Dissent"),
    listed(told.brief.rivals.filter(isShown)),
    lesser.length > 0 && folded(`${count(lesser.length, "answer")} with less support`, () => listed(lesser)),
  ];
}

function rival(file, { label, name, support, partings }) {
  const answer = file.result.answers.find((each) => each.label === label);
  const [clearest, ...others] = partings;
  return h("div.rival",
    h("p", h("b.said", { dir: "auto" }, typeset(name, QUOTED)), " ", h("span.note", support)),
    clearest && parting(clearest),
    folded(others.length ? `Its proof, and ${count(others.length, "other trace")}` : "Its proof", () => [
      others.map(parting),
      h("div.why", outline(file, answer),
        file.consensus && link(toDrawing(null, `proof:${label}`), "Compare the two proofs side by side")),
    ]));
}

/** It links to its step in its trace. */
export function parting({ trace, sentence, claim, text, instead }) {
  const quoted = (words) => h("span.said", { dir: "auto" }, typeset(words, QUOTED));
  return h("div.parting",
    h("p", sentence, " ", link({ trace, claim }, text ? quoted(text) : "Read the trace")),
    instead && h("p", "The winning side: ", quoted(instead)));
}
