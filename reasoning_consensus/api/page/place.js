// What is on show lives in the address, after the #, so that links and the back button work.

import { h } from "./dom.js";

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const address = (place) =>
  `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value != null && value !== ""))}`;

/** Change some parts of the place. Null removes one. */
export const go = (change) => location.assign(address({ ...here(), ...change }));

/** Likewise, but with no step for the back button, and nothing shown anew. */
export const amend = (change) => history.replaceState(null, "", address({ ...here(), ...change }));

/** A link to a change from wherever the reader is when they follow it. */
export function link(change, ...children) {
  const aim = () => element.setAttribute("href", address({ ...here(), ...change }));
  const element = h("a", { onpointerdown: aim, onfocus: aim, onclick: aim }, children);
  aim();
  return element;
}

export const toClaim = (claim) => ({ claim, trace: null });

export const toDrawing = (view, beside = null) => ({ tab: "drawings", view, beside });
