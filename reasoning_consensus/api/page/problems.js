// The server words its errors for programs and the command line. A reader of this page can use
// neither an id nor a flag, so those are taken out.

const QUOTED = /(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*")/.source;
const REWORDINGS = [
  [new RegExp(`\\bno (claim|trace|step) ${QUOTED}`, "g"), "no such $1"],
  [new RegExp(`\\b([Tt])he (claim|trace|step) ${QUOTED}`, "g"), "$1hat $2"],
  [/\bno question 'q-[\da-f]+'/g, "no such question"],
  [/Name one with --collection.*/g, "Open it from the list of questions."],
  [/^The server's log says why/g, "The server failed, and its log says why"],
];
const FOR_OPERATORS = /`consensus |(?:^|\s)--[a-z]|^\/[a-z]+ lists|CONSENSUS_/;

export function forReaders(detail) {
  const named = REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), detail);
  const clauses = named.replace(/ \([^()]*\)/g, (aside) => (FOR_OPERATORS.test(aside) ? "" : aside)).split(/(?<=[.;]) /);
  const kept = clauses.filter((clause) => !FOR_OPERATORS.test(clause)).join(" ").replace(/;$/, ".");
  return kept || "Whoever runs the server can see why.";
}
