// News of work that goes on after its dialog is closed. It stays whichever view is on show.

import { button, h } from "./dom.js";

/** Gives the notice, which its caller may remove. */
export function announce(tone, text, action) {
  const notice = h(`div.notice.${tone}`, { role: tone === "alarm" ? "alert" : "status" },
    h("span", text), h("div.actions", action, button("Dismiss", () => notice.remove())));
  document.getElementById("tray").append(notice);
  return notice;
}
