"""The report to file with a case."""

import html
import re
from pathlib import Path

from reasoning_consensus.audit.drawing import layout
from tests.support.builders import question, stating, trace, worked_example


def prose(text):
    body = re.sub(r"<(style|svg).*?</\1>", "", text, flags=re.DOTALL)
    spaced = re.sub(r"</?(td|dt|dd|p|div|li)\b[^>]*>", " ", body)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", spaced)).split())


def test_a_report_holds_the_case_as_of_one_revision(cli, store):
    line = worked_example(context="The notice came on 4 May.")
    for given in line["traces"][:3]:
        given["dag"]["nodes"][0]["text"] = "The notice came on 4 May."
    first = line["traces"][0]
    first["text"] = "😀 It came late. So yes."
    first["dag"]["nodes"][0]["span"], first["dag"]["nodes"][1]["span"] = [2, 9], [5, 15]
    store.ingest(line)
    store.audit.override("q", {"action": "review"}, by="clerk")
    reject = {"action": "reject_claim", "claim": "d", "reason": "Struck out."}
    entry = store.audit.override("q", reject, by="counsel").entry

    assert cli("export q --format html --output q.html").status == 0

    text = Path("q.html").read_text(encoding="utf-8")
    for expected in (
        "Result Revision 2, of",
        "of revision 1. It is out of date",
        "YES 75% of the vote, 3/4 traces: big ×2, small. Auditors have overridden",
        "Without overrides, the answer is YES.",
        "A majority vote agrees. A share measures agreement, and is not a probability.",
        "changes the answer to NO: [1] The notice came on 4 May.",
        "Quoted from the context: The notice came on 4 May.",
        "[2] Claim g. Not found in the question.",
        "[3] Claim r. [1] and [2] in 2 traces 2 of 4 0.375",
        "Dissent NO",
        "Rejected a claim Claim d. Reason: Struck out. in force",
        f"verifies. It ends in {entry.hash}",
        "😀 It came late.[1][2] So yes.",
    ):
        assert expected in prose(text)
    assert re.search(r"Unless \(1 trace\): \[\d] Claim d\.", prose(text))
    assert "<u>It came late.</u>" in text
    assert text.count("<svg") == 2
    assert not re.search(r"<script|<link|<img|src=|url\(|@import", text)
    assert set(re.findall(r'href="(.*?)"', text)) <= {
        f"#{id}" for id in re.findall(r' id="(.*?)"', text)
    }


def test_a_report_opens_with_the_brief_and_has_the_rest_after_it(store):
    line = worked_example()
    line["traces"][3]["dag"]["nodes"][0]["text"] = "As the rival puts it."
    store.ingest(line | {"consensus_findings": {}})
    for claims in (["r", "d"], ["s", "d"]):
        request = {"action": "dispute", "claims": claims, "reason": "Not both."}
        store.audit.override("q", request, by="counsel")
    told = store.audit.narrative("q").brief
    main, other = (point.sides[0].text for point in told.disputes)

    brief, rest = prose("".join(store.export_as("html", "q"))).split("Other disputes")

    for line in told.proofs["YES"].lines:
        assert f"{line.text} {line.note}" in brief
        assert f"[{line.number}] {line.text}" in rest
    assert re.search(rf"In dispute {main} .* against Claim d\. .* Added by counsel\.", brief)
    assert all(check.sentence in brief for check in told.checks)
    assert told.rivals[0].partings[0].sentence in brief
    assert not re.search(r"[Ww]eight \d|Claim yes", brief)
    assert rest.startswith(f" {other}")
    winner, rival = rest.split("Overrides and review")[0].split("A rival in full")
    assert "Claim r. Disputed: see" in winner
    assert ("As the rival puts it." in rival, "Claim g." in rival) == (True, False)
    assert "Added a dispute Claim r. Against: Claim d. Reason: Not both." in rest


def test_an_earlier_revision_is_reported_as_it_was_whatever_came_after(cli, store):
    line = worked_example()
    for given in line["traces"]:
        given["dag"]["nodes"][0]["span"] = [0, 1]
    store.ingest(line)
    first, *_, last = store.audit.traces("q")
    written = {}

    def report(**which):
        text = prose("".join(store.export_as("html", "q", **which)))
        return re.sub(r"Written .*? UTC|The latest revision is .*? left out\. ", "", text)

    def act(action, **fields):
        store.audit.override("q", {"action": action, "reason": "Checked.", **fields})

    for change in (
        lambda: act("review"),
        lambda: act("split", claim="f", steps=[{"trace": first.id, "step": "f"}]),
        lambda: store.ingest(question(stating("Claim f.", model="late"))),
        lambda: act("review"),
        lambda: act("reject_trace", trace=last.id),
        lambda: act("undo", entry=3),
        lambda: act("join", claims=["r", "s"]),
        lambda: act("undo", entry=2),
        lambda: store.rescore(rule="paper"),
    ):
        change()
        written[store.show("q").revision] = report()
    store.ingest(question(line["traces"][2] | {"answer": "NO", "dag": None}))

    assert len(written) == 7
    assert "small answers YES" in report(revision=1)
    store.ingest(question(line["traces"][2]))
    assert {number: report(revision=number) for number in written} == written
    assert "The latest revision is 9." in cli("export q --format html --revision 2").out
    assert "has no revision 99" in cli("export q --format html --revision 99").err
    assert "Only one question's report" in cli("export q --revision 1").err
    assert store.audit.unaltered("q", revision=2).claims == store.show("q", revision=1).claims


def test_an_imported_log_is_reported_from_the_revision_that_it_came_with(store):
    store.ingest(worked_example(), collection="copy")
    store.ingest(worked_example())
    for claim in "rs":
        request = {"action": "reject_claim", "claim": claim, "reason": "No."}
        store.audit.override("q", request, collection="default")
    store.ingest(next(store.export(collection="default")), collection="copy")
    store.audit.override("q", {"action": "undo", "entry": 1, "reason": "Yes."}, collection="copy")

    logs = [store.audit.log("q", collection="copy", revision=n) for n in (1, 2, 3)]

    assert [[entry.state for entry in log.entries] for log in logs] == [
        [],
        ["active", "active"],
        ["undone", "active", "recorded"],
    ]


def test_several_questions_share_a_file_whatever_their_state(cypher, store, monkeypatch):
    assert "There are no questions" in "".join(store.export_as("html"))
    mute = {"model": "m", "text": "Hm."}
    lines = [question(mute, id="mute"), question(trace("X", "f; x < f"), id="barred")]
    short, long = trace("X", "f; x < f"), trace("X", "f; g < f; h < g; x < h")
    store.ingest(*lines, question(short, long, id="full"), question(stating("A fact."), id="new"))
    store.audit.override("barred", {"action": "reject_claim", "claim": "f", "reason": "No."})
    cypher("MATCH (:Question {id: 'new'})--(r:Revision) DETACH DELETE r")
    cypher("MATCH (q:Question {id: 'new'}) SET q.status = 'pending', q.revision = 0")
    monkeypatch.setattr(layout, "MAX_SHAPES", 0)

    text = "".join(store.export_as("html", "mute", "barred", "full", "new"))

    mute, barred, full, new = map(prose, text.split("<article>")[1:])
    assert "No trace could be scored" in mute
    assert "Not scored:" in mute
    assert "No answer Auditors have overridden this result." in barred
    typical, strongest = re.split("The (?:typical proof|strongest proof|top proofs)", full)[1:3]
    assert ("Claim h." in typical, "Claim h." in strongest) == (True, False)
    assert "No result yet Work on this question is pending" in new
    assert (text.count("<html"), text.count("<svg")) == (1, 0)
