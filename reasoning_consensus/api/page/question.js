// One question: its summary above, and below that the tabs beside a panel.

import { claimPanel } from "./claim.js";
import { claimsTab } from "./claims.js";
import { decides } from "./decides.js";
import { button, fill, h, loader } from "./dom.js";
import { openFile, successor } from "./file.js";
import { logTab, recorded, revisionsTab } from "./history.js";
import { settled } from "./maths.js";
import { amend, go, here, link } from "./place.js";
import { reasoningTab } from "./reasoning.js";
import { summary } from "./summary.js";
import { tracePanel, tracesTab } from "./traces.js";

const TABS = {
  reasoning: { build: reasoningTab, name: () => "Reasoning" },
  claims: { build: claimsTab, name: (file) => `Claims (${file.claims.size})` },
  traces: { build: tracesTab, name: (file) => `Traces (${file.traces.size})` },
  log: { build: logTab, name: (file) => `Audit log (${file.log.entries.length})` },
  revisions: { build: revisionsTab, name: (file) => `Revisions (${file.revisions.length})` },
};

export function questionPage(id, collection) {
  const element = h("div.question");
  const load = loader(element);
  let at = null;
  let view = null;

  /** `outcome` is that of the override which is why the question is being read again, and
   * `earlier` the file that was on show. */
  async function open(outcome, earlier) {
    view = null;
    at = here().at;
    await load(async (isWanted) => {
      const file = await openFile(id, collection, at);
      if (!isWanted()) return null;
      file.reopen = (outcome) => open(outcome, file);
      file.isOnShow = () => element.isConnected;
      if (earlier) follow(earlier, file);
      const news = outcome && recorded(file, outcome);
      view = fileView(file, news);
      view.show(here());
      await settled();
      requestAnimationFrame(() => {
        if (outcome || !(here().claim || here().trace)) (news ?? element.querySelector("h1"))?.focus();
      });
      return view.elements;
    });
  }

  return { element, show: (place) => (view && place.at === at ? view.show(place) : open()) };
}

/** Where the address names a claim that is gone, as after an undone split, it follows the steps. */
function follow(earlier, file) {
  const { claim, view, beside } = here();
  const drawn = (name) => {
    if (!name?.startsWith("around:")) return name;
    const next = successor(earlier, file, name.slice("around:".length));
    return next && `around:${next}`;
  };
  amend({ claim: claim && successor(earlier, file, claim), view: drawn(view), beside: drawn(beside) });
}

function fileView(file, news) {
  document.title = `${file.result.id} · Reasoning Consensus`;
  const top = summary(file, news);
  const tabs = h("nav.tabs", { "aria-label": "Parts of this question" });
  const links = Object.entries(TABS).map(([tab, { name }]) => [tab, link({ tab }, name(file))]);
  fill(tabs, links.map(([, element]) => element));
  const body = h("div.tab");
  const side = sidePanel(file);
  const workspace = h("div.workspace", h("div.card.work", tabs, body), side.element);
  const built = {};

  function show(place) {
    const name = Object.hasOwn(TABS, place.tab) ? place.tab : file.claims.size ? "reasoning" : "traces";
    for (const [tab, element] of links) element.ariaCurrent = tab === name ? "page" : null;
    const isWide = !file.consensus || (name === "reasoning" && place.beside);
    workspace.classList.toggle("wide", Boolean(isWide && !place.claim && !place.trace));
    const tab = (built[name] ??= TABS[name].build(file));
    if (body.firstChild !== tab.element) fill(body, tab.element);
    tab.show?.(place);
    top.show(place);
    side.show(place);
  }
  return { elements: [top.element, workspace], show };
}

/** It holds the chosen claim or trace, or else what decides the answer. */
function sidePanel(file) {
  const close = () => go({ claim: null, trace: null });
  const onkeydown = (event) => event.key === "Escape" && close();
  const element = h("aside.card.panel", { "aria-label": "Details", onkeydown });
  const load = loader(element);
  let shown = null;
  let opener = null;

  async function show({ claim, trace }) {
    const subject = JSON.stringify([claim, trace]);
    if (subject === shown) return;
    const isFirst = shown === null;
    shown = subject;
    if (!element.contains(document.activeElement)) opener = document.activeElement;
    const isDone = await load(async () => {
      const content = trace ? tracePanel(file, trace, claim) : claim ? await claimPanel(file, claim) : decides(file);
      await settled();
      return [Boolean(claim || trace) && button("Close", close, { class: "close" }), content];
    });
    if (!isDone) return;
    await settled();
    await new Promise(requestAnimationFrame); // on a first show, it is only now in the document
    element.scrollTop = 0;
    const heading = element.querySelector("h2");
    if (claim || trace) {
      if (!(isFirst && document.querySelector(".news"))) heading?.focus();
      const mark = trace && element.querySelector("mark");
      if (mark) element.scrollTop = mark.offsetTop - element.clientHeight / 2;
    } else if (!isFirst) {
      (opener?.isConnected && opener !== document.body ? opener : heading)?.focus();
    }
  }
  return { element, show };
}
