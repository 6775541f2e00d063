// How the page writes numbers and names, as audit/wording.py does. Sentences come from the server.

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** Only all and none are 100% and 0%. */
export function percent(share) {
  if (share > 0 && share < 0.01) return "<1%";
  return share > 0.99 && share < 1 ? ">99%" : `${Math.round(share * 100)}%`;
}

/** Three significant digits, and a power of ten only below a millionth. */
export function figure(weight) {
  const [digits, power] = String(Number(weight.toPrecision(3))).split("e-");
  return power ? `${digits}×10⁻${[...power].map((digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]).join("")}` : digits;
}

export const when = (time) =>
  new Date(time).toLocaleString("en-GB", {
    day: "numeric", month: "short", year: "numeric",
    hour: "2-digit", minute: "2-digit", timeZoneName: "short",
  });

export function shortened(text, length) {
  const characters = [...text.slice(0, 2 * length + 1)];
  if (characters.length <= length) return text;
  return `${characters.slice(0, length).join("").replace(/\s\S{0,15}$/, "")}…`;
}

/** With ␣ for each space of a quoted string that a reader could not see or count. */
export function spaced(text) {
  const signs = (run) => run.replace(/\s/g, (space) => ({ "\t": "⇥", "\n": "↵" })[space] ?? "␣");
  return text.replace(/(?<![\p{L}\p{N}_])(['"])(.{1,500}?)\1(?![\p{L}\p{N}_])/gsu,
    (_, quote, inside) => quote + inside.replace(/\s{2,}|^\s|\s$|[^\S ]/g, signs) + quote);
}

export const models = (traces) =>
  Object.entries(traces).map(([model, n]) => (n > 1 ? `${model} ×${n}` : model)).join(", ");

export const sentenceCase = (phrase) => phrase[0].toUpperCase() + phrase.slice(1);

export const answerName = ({ label, text }) => (text === label ? label : `${label}: ${text}`);

/** A to Z, then AA, AB and so on. */
export const letter = (n) => (n < 26 ? "" : letter(Math.floor(n / 26) - 1)) + String.fromCharCode(65 + (n % 26));

export const hasAll = (text, search) =>
  search.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
