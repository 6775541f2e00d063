// One immutable node holds the whole result, so a reader never sees a mix of two.
// With $number null, the latest. Questions are found as in find_question.cypher.
CYPHER 25
CALL () {
  MATCH (q:Question {id: $id}) RETURN q
  UNION
  MATCH (q:Question {uid: $uid}) RETURN q
}
FILTER $id IS NULL OR q.judge IS NOT NULL AND q.collection = coalesce($collection, q.collection)
OPTIONAL CALL (q) {
  MATCH (q)-[:HAS_REVISION]->(r:Revision)
  WHERE r.result IS NOT NULL AND ($number IS NULL OR r.number = $number)
  RETURN r ORDER BY r.number DESC LIMIT 1
}
OPTIONAL CALL (q) {
  MATCH (q)-[:HAS_AUDIT_ENTRY]->(e:AuditEntry)
  WHERE e.state IN ['current', 'out of date']
  RETURN e ORDER BY e.number DESC LIMIT 1
}
RETURN q {
  .id, .collection, .uid, .context, .choices, .gold, .status, .weighting_json,
  question: q.text, latest_revision: q.revision,
  costs: [(q)-[:HAS_COST]->(c:Cost) | c {.requests, .prompt_tokens, .completion_tokens, .dollars}]
} AS question,
r {.result, .shape, .confidence, .created_at, .cause, .software_version, .weighting_json} AS revision,
e {entry: e.number, .by, .at, .revision, .state, .imported} AS review
