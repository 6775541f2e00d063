// The list of questions, and the search of all claims by meaning.

import { get } from "./api.js";
import { button, failure, field, fill, gauge, h, loader, options, select, table, tag } from "./dom.js";
import { toldApart } from "./excerpts.js";
import { settled, typeset } from "./maths.js";
import { address, go } from "./place.js";
import { count, figure, percent } from "./words.js";

const FILTERS = {
  "": ["All questions", {}],
  differs: ["Differs from the majority", { differs: true }],
  tied: ["Tied", { any_tie: true }],
  unanswered: ["No answer", { outcome: "no verdict" }],
  unreviewed: ["Not reviewed", { reviewed: false }],
  reviewed: ["Reviewed", { reviewed: true }],
  overridden: ["Overridden", { overridden: true }],
  pending: ["Pending", { status: "pending" }],
  failed: ["Failed", { status: "failed" }],
};

export function listPage() {
  const choose = (name, pairs) => select(options(pairs), "", (value) => go({ [name]: value, find: find.value }));
  const find = h("input", { type: "search", maxlength: 500 });
  const controls = {
    find,
    among: choose("among", [["", "Questions, by their words"], ["claims", "Claims, by meaning"]]),
    collection: choose("collection", [["", "All"]]),
    only: choose("only", Object.entries(FILTERS).map(([value, [label]]) => [value, label])),
    order: choose("order", [["", "By id"], ["doubt", "Most doubtful first"]]),
  };
  const results = h("div.card.results");
  const load = loader(results);
  const onsubmit = (event) => {
    event.preventDefault();
    go({ find: find.value.trim() });
  };
  const element = h("div.list",
    h("h1", "Questions"),
    h("form.controls", { role: "search", onsubmit },
      h("div.find", field("Search", find), h("button", "Search")),
      field("Search among", controls.among), field("Collection", controls.collection),
      field("Show", controls.only), field("Order", controls.order)),
    results);
  let place = {};

  get("status").then(({ collections }) => {
    controls.collection.append(...options(collections.map(({ collection }) => [collection, collection])));
    controls.collection.value = place.collection ?? "";
  }, () => {}); // the list below then shows the same fault

  function show(next) {
    place = next;
    document.title = "Questions · Reasoning Consensus";
    for (const [name, control] of Object.entries(controls)) control.value = place[name] ?? "";
    controls.only.disabled = controls.order.disabled = place.among === "claims";
    load(async () => {
      const found = await (place.among === "claims" ? claims(place) : questions(place));
      await settled();
      return found;
    });
  }
  return { element, show };
}

async function questions({ find, collection, only, order }) {
  const wanted = { contains: find, collection, order, ...FILTERS[only]?.[1] };
  let page = await get("questions", wanted);
  if (!page.items.length) {
    const isFiltered = find || collection || only;
    return h("p.empty", { role: "status" }, isFiltered ? "No question matches."
      : ["No questions are stored yet. ", h("code", "consensus demo"), " adds some examples."]);
  }
  const items = [...page.items];
  const listed = h("div", questionTable(items));
  const foot = h("div.foot");
  const offer = () => fill(foot,
    h("span.note", { role: "status" }, `${count(items.length, "question")} shown. `,
      "Doubt is 1 less the confidence. Without one it is no probability, but high when the lead is narrow or few traces give the answer."),
    page.next_cursor && button("Show more", more));
  async function more() {
    fill(foot, h("span.note", "Loading…"));
    try {
      page = await get("questions", { ...wanted, cursor: page.next_cursor });
    } catch (error) {
      return fill(foot, failure(error, more));
    }
    const first = items.length;
    items.push(...page.items);
    const longer = questionTable(items);
    await settled();
    fill(listed, longer).querySelectorAll(".subject a")[first]?.focus();
    offer();
  }
  offer();
  return [listed, foot];
}

function questionTable(items) {
  const titles = toldApart(items.map(({ question }) => question), 180);
  return table(["Question", "Answer", "Majority vote", "Doubt", "Standing"], items.map((q, n) => row(q, titles[n])));
}

function row(q, title) {
  const differs = q.answer !== null && q.majority !== null && q.answer !== q.majority;
  return h("tr",
    h("td.subject",
      h("a", { href: address({ q: q.uid }), dir: "auto" }, title),
      h("div.note", `${q.collection} / ${q.id}`)),
    h("td", q.answer === null ? h("span.note", q.revision ? "no answer" : "none yet")
      : [h("b", typeset(q.answer, 40)), h("div.note.whole", `share ${percent(q.share)}`),
        q.confidence !== null && h("div.note.whole", `confidence ${percent(q.confidence)}`)]),
    h("td", q.majority_tied ? "tied" : typeset(q.majority ?? "", 40),
      q.traces_scored > 0 && h("div.note.whole", `of ${count(q.traces_scored, "trace")}`)),
    h("td.whole", q.doubt !== null && [gauge(q.doubt), q.doubt.toFixed(2)]),
    h("td.tags",
      q.status !== "done" && tag(q.status, q.status === "failed" ? "alarm" : "plain"),
      differs && tag("differs from majority", "caution"),
      q.tied && tag("tied", "caution"),
      q.partial && tag("partial", "caution"),
      q.overridden && tag("overridden"),
      q.review === "current" && tag("reviewed", "good"),
      q.review === "out of date" && tag("review out of date", "caution")));
}

async function claims({ find, collection }) {
  if (!find?.trim()) return h("p.empty", "Write a statement above, to find the claims nearest to it in meaning.");
  const hits = await get("search", { q: find, collection, k: 30 });
  if (!hits.length) return h("p.empty", { role: "status" }, "No claim was found.");
  return table(["Claim", "Type", "#Traces", "#Weight", "#Similarity"], hits.map((hit) => h("tr",
    h("td.subject",
      h("a", { href: address({ q: hit.question_uid, claim: hit.id }), dir: "auto" }, typeset(hit.text, 300)),
      h("div.note", `${hit.collection} / ${hit.question_id}`)),
    h("td", hit.type), h("td.number", hit.traces), h("td.number", figure(hit.weight)),
    h("td.number", hit.similarity.toFixed(2)))));
}
