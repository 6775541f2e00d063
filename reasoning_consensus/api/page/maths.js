// Text that a model or a question wrote, with its formulas typeset by the server.
// Spans count code points, as Python does, and JavaScript's strings do not.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { shortened, spaced } from "./words.js";

const MOST = 150_000; // characters of one request
const LONGEST = 2_004; // characters of one formula, with its delimiters
const MAY_HAVE_FORMULAS = /\$[^]*\$|\\[a-zA-Z([]|\^\{/;

const known = new Map(); // for each text, the promise of its formulas
let batch = null;
let unfinished = Promise.resolve();

/** A claim, an answer or a sentence, cut to about `length` characters. */
export function typeset(text, length = Infinity) {
  const cut = shortened(text, length);
  return passage(text, { to: cut === text ? Infinity : [...cut].length - 1, marksSpaces: true });
}

/** A text as it was written, or the part `from` `to`, with the spans `marks` highlighted. */
export function passage(text, { marks = [], from = 0, to = Infinity, marksSpaces = false } = {}) {
  const characters = [...text];
  const shown = marksSpaces ? [...spaced(text)] : characters;
  const element = h("span");
  const show = (formulas) => fill(element, pieces(shown, formulas, marks, from, to));
  show([]);
  const start = paragraphStart(characters, from);
  const around = characters.slice(start, Math.min(to + LONGEST, start + MOST)).join("");
  whenKnown(around, (formulas) => show(formulas.map(({ span, html }) => ({ span: span.map((at) => at + start), html }))));
  return element;
}

/** For what can hold no markup, such as an option. `show` is called only if there is a formula. */
export function inPlainSigns(text, show) {
  whenKnown(text, (formulas) => {
    const characters = [...text];
    for (const { span: [start, end], plain } of formulas.toReversed()) characters.splice(start, end - start, plain);
    show(characters.join(""));
  });
}

/** Resolves once all that has been asked for is typeset. Await it so that a view does not jump. */
export const settled = () => unfinished;

function whenKnown(text, show) {
  if (!MAY_HAVE_FORMULAS.test(text)) return;
  if (!known.has(text)) known.set(text, ask(text));
  const shown = known.get(text).then((formulas) => formulas.length && show(formulas));
  unfinished = unfinished.then(() => shown);
}

/** The texts that one view asks for share a request. If that fails, they stay as they were written. */
function ask(text) {
  if (!batch || batch.size + text.length > MOST) {
    const [texts, earlier] = [[], unfinished];
    const reply = earlier.then(() => {
      if (batch?.texts === texts) batch = null;
      return post("formulas", { texts });
    });
    batch = { texts, reply, size: 0 };
  }
  batch.size += text.length;
  const place = batch.texts.push(text.toWellFormed()) - 1;
  return batch.reply.then((found) => found[place], () => (known.delete(text), []));
}

/** No formula holds a blank line, so the server need not see what comes before one. */
function paragraphStart(characters, at) {
  while (at > 1 && !(characters[at - 1] === "\n" && characters[at - 2] === "\n")) at--;
  return at > 1 ? at : 0;
}

/** A formula is never cut: a mark or an end that falls in one moves out to its edge. */
function pieces(characters, formulas, marks, from, to) {
  const edge = (at, side) => formulas.find(({ span }) => span[0] < at && at < span[1])?.span[side] ?? at;
  const [first, last] = [edge(from, 0), edge(Math.min(to, characters.length), 1)];

  function part(start, end) {
    const found = [];
    for (const { span, html } of formulas) {
      if (span[0] < start || span[1] > end) continue;
      found.push(characters.slice(start, span[0]).join(""), parsed(html));
      start = span[1];
    }
    return [found, characters.slice(start, end).join("")];
  }

  const found = [];
  let done = first;
  for (const mark of marks.toSorted(([a], [b]) => a - b)) {
    const [start, end] = [Math.max(edge(mark[0], 0), done), edge(mark[1], 1)];
    if (end <= done) continue;
    found.push(part(done, start), h("mark", part(start, end)));
    done = end;
  }
  return [first > 0 && "… ", found, part(done, last), last < characters.length && "…"];
}

/** The server has escaped all the text in it, and lets through only plain MathML. */
function parsed(html) {
  const template = h("template");
  template.innerHTML = html;
  return template.content;
}
