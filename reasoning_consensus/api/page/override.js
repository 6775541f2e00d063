// The dialog that previews an override, asks for its reason and records it.

import { about, post } from "./api.js";
import { identify, signature } from "./caller.js";
import { button, failure, field, fill, h, loader } from "./dom.js";
import { comparison, subject } from "./outcome.js";
import { announce } from "./tray.js";

const REFUSED = [404, 409]; // what the act names is gone, or has changed
const drafts = new Map(); // reasons that were typed for an act that was then not recorded

/** Only the request's answer may have been lost. */
const mayHaveArrived = ({ status }) => status === 0 || status >= 500;

/** `request` gives what is asked for, or null while the auditor has yet to choose. `of` names its claims or trace. */
export function override(file, { verb, of, body, request, isReview = false }) {
  const draft = JSON.stringify([file.uid, verb, of]);
  const reason = h("textarea", { rows: 2, maxlength: 10_000, required: !isReview, oninput: () => reason.setCustomValidity("") },
    drafts.get(draft));
  const preview = h("div.preview", { "aria-live": "polite" });
  const fault = h("div");
  const signed = h("div");
  const cancel = button("Cancel", () => dialog.close());
  const confirm = h("button.primary", verb);
  const origin = location.hash;
  const title = `${verb}, in ${file.result.id}`;
  const load = loader(preview);
  const send = (path, fields) => post(about(file.uid, path), { ...request(), ...fields });
  let expected = null; // what binds the act to what is on show; null while nothing is
  let [mayWrite, isSending] = [true, false];
  let pending = null; // the notice that stands for the dialog, if that is closed during a save
  drafts.delete(draft);

  function expect(fields) {
    expected = fields;
    confirm.disabled = !fields || !mayWrite;
  }

  async function sign() {
    const caller = await identify();
    mayWrite = caller?.scope !== "read";
    reason.disabled = !mayWrite;
    expect(expected);
    fill(signed, caller && signature(caller, () => (fill(fault), sign())));
  }

  function setSending(is) {
    isSending = choice.inert = reason.readOnly = is;
    confirm.ariaDisabled = is ? "true" : null; // `disabled` would drop the focus
    fill(confirm, is ? [h("span.spinner"), "Saving…"] : verb);
    fill(cancel, is ? "Close" : "Cancel");
    pending?.remove();
  }

  function open() {
    addEventListener("hashchange", () => dialog.close(), { once: true });
    document.body.append(dialog);
    dialog.showModal();
  }

  function onclose() {
    dialog.remove();
    if (isSending) pending = announce("plain", [h("span.spinner"), `${title}: saving…`]);
  }

  function reopen() {
    drafts.set(draft, reason.value);
    dialog.close();
    if (file.isOnShow()) file.reopen();
    else location.assign(origin);
  }

  function explain(error) {
    const notice = failure(error);
    if (REFUSED.includes(error.status)) notice.append(button("Load the latest result", reopen));
    if (error.status === 403) sign();
    if (mayHaveArrived(error)) notice.append(button("See whether it was recorded", reopen));
    return notice;
  }

  function previewed(outcome) {
    const { revision } = outcome.before;
    expect({ expect: outcome.outcome_hash });
    return [
      h("h3", "Preview"),
      revision !== file.result.revision && [
        h("p", `This page shows revision ${file.result.revision}, but the question is now at revision ${revision}. The log would read:`),
        h("blockquote", subject(file, outcome.entry)),
      ],
      comparison(outcome),
    ];
  }

  function refresh() {
    fill(fault);
    if (isReview) return expect({ revision: file.result.revision });
    expect(null);
    load(async (isWanted) => {
      if (!request()) return h("p.note", "Choose from the list, to see what would change.");
      try {
        const outcome = await send("/overrides/preview", { reason: "A preview." });
        return isWanted() && previewed(outcome);
      } catch (error) {
        if (!REFUSED.includes(error.status)) throw error;
        return explain(error);
      }
    });
  }

  async function showChange(outcome) {
    await load(() => previewed(outcome));
    // The focus leaves the button, so that a second press of the same key confirms nothing unread.
    const notice = h("div.notice.caution", { role: "alert", tabindex: -1 },
      h("span", h("b", "Nothing was recorded: the outcome changed while you were deciding. "),
        "This is the new preview. Confirm again if you still mean it."));
    preview.prepend(notice);
    notice.focus();
  }

  async function showFailure(error) {
    if (error.preview && !isReview) await showChange(error.preview);
    else fill(fault, explain(error)).scrollIntoView({ block: "nearest" });
    if (dialog.open) return;
    const fate = mayHaveArrived(error) ? "may not have been recorded" : "was not recorded";
    const notice = announce("alarm", [h("b", `${title}, ${fate}. `), error.message],
      button("Open it again", () => (notice.remove(), open())));
  }

  async function onsubmit(event) {
    event.preventDefault();
    const text = reason.value.trim();
    reason.setCustomValidity(text || isReview ? "" : "Give a reason. It is kept in the audit log.");
    if (isSending || !expected || !reason.reportValidity()) return;
    setSending(true);
    fill(fault);
    try {
      const outcome = await send("/overrides", { ...expected, reason: text || null });
      dialog.close();
      if (file.isOnShow()) file.reopen(outcome);
      else announce("good", `${title}, was recorded.`);
    } catch (error) {
      await showFailure(error);
    }
    setSending(false);
  }

  // The second click of a double click would confirm a new preview that nobody has read.
  confirm.addEventListener("click", (event) => event.detail > 1 && event.preventDefault());
  const choice = h("div", { onchange: ({ target }) => target.name === "ticked" && refresh() }, body);
  const dialog = h("dialog", { "aria-label": verb, onclose },
    h("form", { onsubmit },
      h("h2", verb),
      choice,
      preview,
      signed,
      field(isReview ? "Note for the audit log (optional)" : "Reason, for the audit log", reason),
      fault,
      h("div.actions", cancel, confirm)));
  open();
  sign();
  refresh();
}
