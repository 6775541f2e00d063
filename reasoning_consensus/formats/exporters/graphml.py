"""Write questions as one flat GraphML graph, since most readers open only a file's first."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping

from reasoning_consensus.formats.exporters import flat_rows
from reasoning_consensus.formats.exporters.flat_rows import bundle_label, shortened
from reasoning_consensus.records.evidence import Evidence
from reasoning_consensus.records.results import Result

_LABEL_LENGTH = 60
_TYPES = {str: "string", int: "int", float: "double", bool: "boolean"}  # the rest go as JSON
_NODE_KEYS = {
    "label": str,
    "node": str,
    **flat_rows.QUESTION_KEY,
    **flat_rows.QUESTION_COLUMNS,
    **flat_rows.CLAIM_COLUMNS,
    **flat_rows.BUNDLE_COLUMNS,
}
_EDGE_KEYS: dict[str, type] = {"relationship": str, "proof_edge": bool}

# XML 1.0 cannot hold these, even as character references.
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def graphml(snapshots: Iterable[flat_rows.Snapshot]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for domain, keys in (("node", _NODE_KEYS), ("edge", _EDGE_KEYS)):
        for key, kind in keys.items():
            named = _TYPES.get(kind, "string")
            yield f'<key id="{key}" for="{domain}" attr.name="{key}" attr.type="{named}"/>\n'
    yield '<graph id="consensus" edgedefault="directed">\n'
    for snapshot in snapshots:
        yield "".join(_elements(*snapshot))
    yield "</graph>\n</graphml>\n"


def _elements(evidence: Evidence, result: Result) -> Iterator[str]:
    question = flat_rows.question_row(evidence, result)
    key = {name: question[name] for name in flat_rows.QUESTION_KEY}
    yield _node("Question", evidence.question.uid, evidence.question.id, question)

    uids = {}
    for claim, row in zip(result.claims, flat_rows.claim_rows(evidence, result), strict=True):
        uids[claim.id] = row["claim_uid"]
        yield _node("Claim", row["claim_uid"], claim.text, key | row)
    for answer in result.answers:
        yield _edge(evidence.question.uid, "HAS_ANSWER", uids[answer.claim], False)
    for dispute in result.disputes:
        yield _edge(uids[dispute.claims[0]], "CONTRADICTS", uids[dispute.claims[1]], False)

    for bundle, row in zip(result.bundles, flat_rows.bundle_rows(evidence, result), strict=True):
        uid, in_proof = row["bundle_uid"], row["in_proof"]
        yield _node("Bundle", uid, bundle_label(bundle), key | row)
        for premise in bundle.premises:
            yield _edge(uids[premise], "PREMISE_OF", uid, in_proof)
        effect = "SUPPORTS" if bundle.kind == "support" else "DEFEATS"
        yield _edge(uid, "DROPPED" if bundle.dropped else effect, uids[bundle.target], in_proof)


def _node(node: str, uid: object, label: str, row: flat_rows.FlatRow) -> str:
    data = _data(_NODE_KEYS, row | {"label": shortened(label, _LABEL_LENGTH), "node": node})
    return f'<node id="{uid}">{data}</node>\n'


def _edge(source: object, relationship: str, target: object, in_proof: object) -> str:
    data = _data(_EDGE_KEYS, {"relationship": relationship, "proof_edge": in_proof})
    return f'<edge source="{source}" target="{target}">{data}</edge>\n'


def _data(keys: Iterable[str], row: Mapping[str, object]) -> str:
    stated = (key for key in keys if row.get(key) is not None)
    return "".join(f'<data key="{key}">{_text(row[key])}</data>' for key in stated)


def _text(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    legal = _ILLEGAL.sub(lambda match: ascii(match[0])[1:-1], text)
    # A parser would read a bare carriage return as a line feed.
    return html.escape(legal, quote=False).replace("\r", "&#13;")
