// One question: its answer and the tabs, beside what was asked and a panel.

import { claimPanel } from "./claim.js";
import { claimsTab } from "./claims.js";
import { disputesPanel } from "./disputes.js";
import { dissent } from "./dissent.js";
import { button, fill, h, loader } from "./dom.js";
import { drawingsTab } from "./drawings.js";
import { openFile, successor } from "./file.js";
import { logTab, recorded, revisionsTab } from "./history.js";
import { settled } from "./maths.js";
import { checks, proofTab } from "./outline.js";
import { amend, go, here, link } from "./place.js";
import { answerCard, askedCard, heading } from "./summary.js";
import { tracePanel, tracesTab } from "./traces.js";
import { weightsTab } from "./weights.js";

const TABS = {
  proof: { build: proofTab, name: () => "Why" },
  drawings: { build: drawingsTab, name: () => "Drawings" },
  weights: { build: weightsTab, name: () => "Weights" },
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
  const tabs = h("nav.tabs", { "aria-label": "Parts of this question" });
  const links = Object.entries(TABS).map(([tab, { name }]) => [tab, link({ tab }, name(file))]);
  fill(tabs, links.map(([, element]) => element));
  const body = h("div.tab");
  const [asked, side] = [askedCard(file), sidePanel(file)];
  const sequel = h("div.card.sequel", checks(file), dissent(file));
  const workspace = h("div.workspace",
    h("div.column", answerCard(file), h("div.card.work", tabs, body), sequel),
    h("div.column.side", asked.element, side.element));
  const built = {};

  function show(place) {
    const name = tabOf(file, place);
    for (const [tab, element] of links) element.ariaCurrent = tab === name ? "page" : null;
    const isOpen = Boolean(place.claim || place.trace);
    const isWide = !file.claims.size || (name === "drawings" && Boolean(place.beside));
    workspace.classList.toggle("open", isOpen);
    workspace.classList.toggle("wide", isWide && !isOpen);
    sequel.hidden = name !== "proof" || !sequel.hasChildNodes();
    const tab = (built[name] ??= TABS[name].build(file));
    if (body.firstChild !== tab.element) fill(body, tab.element);
    tab.show?.(place);
    asked.show(place);
    side.show(place);
  }
  return { elements: [heading(file, news), workspace], show };
}

function tabOf(file, { tab, view, beside }) {
  if (Object.hasOwn(TABS, tab)) return tab;
  if (!file.claims.size) return "traces";
  return view || beside ? "drawings" : "proof";
}

/** It holds the chosen claim or trace, or else the disputes. */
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
      const content = trace ? tracePanel(file, trace, claim) : claim ? await claimPanel(file, claim) : disputesPanel(file);
      await settled();
      return [Boolean(claim || trace) && button("Close", close, { class: "close" }), content];
    });
    if (!isDone) return;
    await settled();
    await new Promise(requestAnimationFrame); // on a first show, it is only now in the document
    element.scrollTop = 0;
    const title = element.querySelector("h2");
    if (claim || trace) {
      if (!(isFirst && document.querySelector(".news"))) title?.focus();
      const mark = trace && element.querySelector("mark");
      if (mark) {
        element.scrollTop = mark.offsetTop - element.clientHeight / 3;
        mark.scrollIntoView({ block: "nearest" }); // on a phone, the page scrolls and the panel does not
      }
    } else if (!isFirst) {
      (opener?.isConnected && opener !== document.body ? opener : title)?.focus();
    }
  }
  return { element, show };
}
