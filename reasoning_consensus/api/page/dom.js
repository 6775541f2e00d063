// Building elements. Text only ever becomes a text node, so markup in it stays text.

// Control codes, and the marks that reorder the text after them.
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const spelled = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** `h("p.note", {title: "…"}, "text", [more])`. Children that are null or false are left out. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child == null || child === false) continue;
    fragment.append(child instanceof Node ? child : String(child).replace(UNPRINTABLE, spelled));
  }
  element.replaceChildren(fragment);
  return element;
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** What opens on request, and is only then built. */
export function folded(summary, build) {
  const element = h("details", h("summary", summary));
  element.addEventListener("toggle", () => element.append(h("div", build())), { once: true });
  return element;
}

/** The first few items as a `list`, and the rest on request. */
export function firstFew(items, few, list) {
  const rest = items.slice(few);
  return [list(items.slice(0, few)), rest.length > 0 && folded(`${rest.length} more`, () => list(rest))];
}

export const tag = (label, tone = "plain") => h(`span.tag.${tone}`, label);

export const field = (label, control) => h("label.field", h("span", label), control);

export const options = (pairs) => pairs.map(([value, label]) => h("option", { value }, label));

export function select(children, value, onchange) {
  const element = h("select", { onchange: () => onchange(element.value) }, children);
  element.value = value;
  return element;
}

/** A heading that starts with `#` is that of a column of numbers. On a narrow screen each cell
 * shows its own heading. */
export function table(headings, rows) {
  const heads = headings.map((text) =>
    h(text.startsWith("#") ? "th.number" : "th", { scope: "col" }, text.replace(/^#/, "")));
  for (const row of rows) heads.forEach((head, n) => (row.cells[n].dataset.heading = head.textContent));
  return h("table.stacks", h("thead", h("tr", heads)), h("tbody", rows));
}

/** A bar from 0 to 1, which only repeats a number that is written beside it. */
export function gauge(value) {
  const bar = h("span");
  bar.style.width = `${value * 100}%`;
  return h("span.gauge", { "aria-hidden": "true" }, bar);
}

export function failure(error, retry) {
  if (!("status" in error)) reportError(error); // a fault of this page, and not the server's word
  return h("div.notice.alarm", { role: "alert" }, h("span", error.message), retry && button("Try again", retry));
}

/** Gives a function that fills `element` with what `work` gives, unless it is called again first. */
export function loader(element) {
  let turns = 0;
  return async function load(work) {
    const turn = ++turns;
    const isWanted = () => turn === turns;
    element.setAttribute("aria-busy", "true");
    let content;
    try {
      content = await work(isWanted);
    } catch (error) {
      content = failure(error, () => load(work));
    }
    if (!isWanted()) return false;
    element.removeAttribute("aria-busy");
    fill(element, content);
    return true;
  };
}
