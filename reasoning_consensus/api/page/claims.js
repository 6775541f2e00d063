// Every claim, as a list that can be searched.

import { field, fill, h, options, select, table, tag } from "./dom.js";
import { shownProof } from "./file.js";
import { count, figure, hasAll } from "./words.js";

export function claimTags(file, claim) {
  return [
    claim.rejected && tag("rejected", "alarm"),
    file.disputed.has(claim.id) && tag("disputed", "alarm"),
    claim.contradicts.length > 0 && tag(file.provenance.get(claim.id).brief, "alarm"),
    file.decisive.has(claim.id) && tag("decisive", "strong"),
    file.result.decision?.weakest_link?.claim === claim.id && tag("weakest link", "caution"),
  ];
}

export function claimsTab(file) {
  const proof = new Set(file.consensus && shownProof(file.consensus).claims);
  const filters = {
    "All claims": () => true,
    "In the proof": ({ id }) => proof.has(id),
    "Disputed": ({ id }) => file.disputed.has(id),
    "Decisive": ({ id }) => file.decisive.has(id),
    "Facts": ({ type }) => type === "Fact",
    "Facts not found in the question": ({ id }) => file.provenance.get(id)?.unsourced,
    "Facts against the question": ({ contradicts }) => contradicts.length > 0,
    "Objected to": ({ defeat_mass }) => defeat_mass > 0,
    "Held by one trace": ({ traces }) => traces === 1,
    "Rejected": ({ rejected }) => rejected,
  };
  const claims = file.result.claims.toSorted((a, b) => b.weight - a.weight);
  const rows = claims.map((claim) => h("tr",
    h("td.subject", file.claimLink(claim.id, 400), " ", claimTags(file, claim)),
    h("td", claim.type, h("div.note.whole", file.provenance.get(claim.id)?.brief)),
    h("td.number", claim.traces),
    h("td.number", figure(claim.weight))));
  const find = h("input", { type: "search", oninput: narrow });
  const only = select(options(Object.keys(filters).map((name) => [name, name])), "All claims", narrow);
  const found = h("span.note", { role: "status" });

  function narrow() {
    claims.forEach((claim, n) => {
      rows[n].hidden = !filters[only.value](claim) || !hasAll(`${claim.id} ${file.textOf(claim.id)}`, find.value);
    });
    fill(found, `${rows.filter((row) => !row.hidden).length} of ${count(rows.length, "claim")}`);
  }
  narrow();
  return {
    element: h("div",
      h("div.controls", h("div.find", field("Find a claim", find)), field("Show", only), found),
      table(["Claim, heaviest first", "Type", "#Traces", "#Weight"], rows)),
    show: (place) => claims.forEach(({ id }, n) => rows[n].classList.toggle("chosen", id === place.claim)),
  };
}
