// All that the page holds about one question, at one revision.

import { about, get, getAll } from "./api.js";
import { h } from "./dom.js";
import { typeset } from "./maths.js";
import { link, toClaim } from "./place.js";
import { answerName } from "./words.js";

const byId = (items, key = "id") => new Map(items.map((item) => [item[key], item]));

/** An older revision has no typical proof. */
export const shownProof = (answer) => answer.proof ?? answer.strongest_proof;

/** A claim as a proof words it, or undefined if that is the claim's own text. */
export const wordingIn = ({ wordings }, id) => (Object.hasOwn(wordings, id) ? wordings[id].text : undefined);

/** `at` is a revision's number, "unaltered", or nothing for the latest. */
export async function openFile(id, collection, at) {
  const state = await get(about(id), { collection });
  const { uid } = state;
  const result = await (at === "unaltered" ? get(about(uid, "/unaltered")) : get(about(uid, "/consensus"), { revision: at }));
  const revision = result.revision || null;
  const isUnaltered = at === "unaltered";
  const [told, traces, log, revisions] = await Promise.all([
    get(about(uid, "/narrative"), { revision, unaltered: isUnaltered }),
    getAll(about(uid, "/traces"), { revision }),
    get(about(uid, "/log"), { revision }),
    getAll(about(uid, "/revisions")),
  ]);
  const claims = byId(result.claims);
  const answers = byId(result.answers, "claim");
  const textOf = (id) => (answers.has(id) ? `The answer is ${answerName(answers.get(id))}` : claims.get(id).text);
  const unsettled = result.disputes.filter(({ settled }) => !settled);
  return {
    uid, state, result, told, log, revisions, claims, answers, isUnaltered, textOf,
    traces: byId(traces),
    decisive: new Map(Object.entries(told.if_rejected)),
    disputed: new Set(unsettled.flatMap(({ claims }) => claims)),
    provenance: new Map(Object.entries(told.provenance)),
    consensus: result.answers[0]?.barred === false ? result.answers[0] : null,
    // Only the latest result can be overridden, or followed to its source steps.
    isLatest: !isUnaltered && result.revision === result.latest_revision,
    claimLink: (id, length = 240, text = textOf(id)) =>
      link(toClaim(id), h(claims.get(id).rejected ? "s" : "span", { dir: "auto" }, typeset(text, length))),
  };
}

/** What has become of a claim of `earlier`: itself, the claim that now holds its steps, or null. */
export function successor(earlier, file, id) {
  if (file.claims.has(id)) return id;
  for (const trace of earlier.traces.values()) {
    const step = trace.steps.find(({ claim }) => claim === id);
    const now = step && file.traces.get(trace.id)?.steps.find((other) => other.id === step.id);
    if (file.claims.has(now?.claim)) return now.claim;
  }
  return null;
}
