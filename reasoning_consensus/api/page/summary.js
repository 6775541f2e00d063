// The head of a question's page: what was asked, what was answered, and what to beware of.

import { review } from "./actions.js";
import { about, request } from "./api.js";
import { button, failure, fill, h, tag } from "./dom.js";
import { passage, settled, typeset } from "./maths.js";
import { address, link } from "./place.js";
import { forReaders } from "./problems.js";
import { count, letter, shortened, when } from "./words.js";

const LONG = 160; // characters of an answer, past which it is set small to leave the proof its room

export function heading(file, news) {
  const { result } = file;
  const notices = h("div", news, warnings(file));
  return [
    h("div.title",
      h("nav.note", { "aria-label": "Breadcrumb" }, h("a", { href: "#" }, "Questions"), " / ",
        h("a", { href: address({ collection: result.collection }) }, result.collection), " /"),
      h("h1", { tabindex: -1 }, result.id),
      h("div.standing", standing(file)),
      result.revision > 0 && !file.isUnaltered && h("div.actions",
        button("Download report", () => download(file).catch((error) => notices.append(failure(error)))),
        file.isLatest && button("Mark as reviewed…", () => review(file)))),
    notices,
  ];
}

/** The question, with the passages that give or contradict the chosen claim highlighted. */
export function askedCard(file) {
  const element = h("section.card.asked", { "aria-label": "The question", tabindex: 0 });

  async function show({ claim }) {
    const { passages, contradicts } = file.claims.get(claim) ?? {};
    const top = element.scrollTop;
    fill(element, question(file.result, contradicts?.length ? contradicts : passages ?? []));
    element.scrollTop = top;
    await settled();
    await new Promise(requestAnimationFrame); // on a first show, it has no size until it is in the document
    const mark = element.querySelector("mark");
    if (mark) element.scrollTop = mark.offsetTop - (element.clientHeight - mark.offsetHeight) / 2;
  }
  return { element, show };
}

export function answerCard({ result, told }) {
  const unscored = result.traces_total - result.traces_scored;
  return h("section.card.answer", { "aria-label": "The answer" },
    h("h2", "Answer"),
    h(told.headline.length > LONG ? "p.verdict.long" : "p.verdict", { dir: "auto" }, typeset(told.headline), result.tied && [" ", tag("tied", "caution")]),
    result.answers.length > 0 && [
      h("p.support",
        told.brief.support && `${told.brief.support}. `,
        result.majority !== result.answer && h("b", typeset(`${told.majority} `)),
        unscored > 0 && [link({ tab: "traces" }, `${count(unscored, "trace")} could not be counted.`), " "],
        told.unaltered && link({ at: "unaltered", claim: null, trace: null }, typeset(told.unaltered))),
      told.confidence && h("p", h("b", "Confidence "), told.confidence, "."),
      told.grounds.length > 0 && h("p", typeset(told.grounds.join(" "))),
    ]);
}

function question({ context, question, choices }, passages) {
  const spans = (part, choice) => passages.filter((p) => p.part === part && p.choice === choice).map((p) => p.span);
  const marked = (text, part, choice = null) =>
    passage(text, { marks: spans(part, choice), marksSpaces: part === "choice" });
  return [
    h("h2", "Question"),
    h("p.words.ask", { dir: "auto" }, marked(question, "question")),
    context && [h("h2", "Context"), h("p.words", { dir: "auto" }, marked(context, "context"))],
    choices.length > 0 && [
      h("h2", "Choices"),
      h("ol", { type: "A" }, choices.map((choice, n) => h("li", marked(choice, "choice", letter(n))))),
    ],
  ];
}

function standing({ result, isUnaltered }) {
  const { review } = result;
  if (!result.revision) return tag(result.status);
  if (isUnaltered) return tag("without overrides");
  return [
    h("span.note", `Revision ${result.revision}, ${when(result.revised_at)}`),
    result.overridden && tag("overridden"),
    review?.state === "current" && result.revision === result.latest_revision
      && tag(`reviewed by ${review.by}${review.imported ? " (imported)" : ""}`, "good"),
  ];
}

function warnings(file) {
  const { result, state, log } = file;
  const notice = (tone, text, action) => h(`div.notice.${tone}`, h("span", text), action);
  const back = link({ at: null }, "Go to the latest result");
  const again = button("Check again", () => file.reopen());
  const cause = state.error ? `: ${forReaders(state.error).replace(/\.$/, "")}` : "";
  const later = result.revision ? ` The result below is revision ${result.revision}, from before that work.` : "";
  return [
    file.isUnaltered && notice("caution", "This is the models’ own consensus, without any override.", back),
    !file.isLatest && !file.isUnaltered
      && notice("caution", `This is revision ${result.revision}. The latest is ${result.latest_revision}.`, back),
    state.status === "failed" && notice("alarm", `Work on this question failed at ${state.stage}${cause}.${later}`, again),
    state.status === "pending" && notice("caution", `Work on this question is not finished${cause}.${later}`, again),
    state.status === "waiting" && notice("caution", `This question is waiting for traces.${later}`, again),
    log.fault && notice("alarm", `The audit log has been tampered with or damaged: ${log.fault}.`),
    file.told.cautions.map((caution) => notice("caution", forReaders(caution))),
    file.told.saved && h("p.note", file.told.saved),
  ];
}

/** Not a plain link, since that could not carry the key. */
async function download({ uid, result }) {
  const response = await request(about(uid, "/export"), { format: "html", revision: result.revision });
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: `${shortened(result.id, 100)}-revision-${result.revision}-report.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
