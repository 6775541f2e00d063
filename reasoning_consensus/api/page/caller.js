// Whose name the audit log would record, and whether they may write to it.

import { get } from "./api.js";
import { button, fill, h } from "./dom.js";
import { askForKey } from "./key.js";

/** Asks the server, and says it in the page's bar. Null if the server does not answer. */
export async function identify() {
  const caller = await get("caller").catch(() => null);
  if (caller) {
    fill(document.getElementById("caller"), caller.has_key && "Key of ", h("b", caller.name),
      caller.scope === "write" ? ", may write" : ", may only read");
  }
  return caller;
}

/** For a dialog. `onchange` is called once another key may have been entered. */
export function signature(caller, onchange) {
  if (caller.scope === "write") return h("p.note", "This will be logged under the name ", h("b", caller.name), ".");
  return h("div.notice.caution", { role: "alert" },
    h("span", "The key of ", h("b", caller.name), " may only read, so it cannot record this."),
    button("Use another key", () => askForKey(null, true).then(onchange)));
}
