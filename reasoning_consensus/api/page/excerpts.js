// Choosing the part of a long text to show.

import { h } from "./dom.js";
import { passage, typeset } from "./maths.js";

const OPENING = 40; // characters that are kept of a start which several texts share

/** One span, highlighted, with up to `margin` characters of whole words on each side. */
export function excerpt(text, [start, end], margin = 90) {
  const characters = [...text];
  let from = Math.max(0, start - margin);
  let to = Math.min(characters.length, end + margin);
  while (from > 0 && from < start && /\S/.test(characters[from - 1])) from++;
  while (to < characters.length && to > end && /\S/.test(characters[to])) to--;
  return passage(text, { marks: [[start, end]], from, to });
}

/** Each text in about `length` characters. One that starts like another skips to where it differs. */
export function toldApart(texts, length) {
  const sorted = [...new Set(texts)].sort();
  const shared = new Map(sorted.map((text, n) =>
    [text, Math.max(sharedStart(text, sorted[n - 1]), sharedStart(text, sorted[n + 1]))]));
  return texts.map((text) => {
    if (text.length <= length || shared.get(text) < length - OPENING) return typeset(text, length);
    const lead = text.slice(0, shared.get(text)).slice(0, -OPENING / 2).replace(/\S{1,20}$/, "");
    const from = [...lead].length;
    const rest = passage(text, { from, to: from + length - OPENING, marksSpaces: true });
    return [typeset(text, OPENING), h("span.resumed", rest)];
  });
}

function sharedStart(text, other = "") {
  let length = 0;
  while (length < text.length && text[length] === other[length]) length++;
  return length;
}
