// Each trace with its own DAG, and the claim that each of its steps belongs to.
CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(t:Trace)
WHERE t.position > $after
WITH t ORDER BY t.position LIMIT $limit
OPTIONAL MATCH (t)-[:HAS_EXTRACTION]->(e:Extraction {current: true})
RETURN t {
  .id, .position, .model, .text, .verdict, .verdict_key, .discard_reason,
  scored: coalesce(t.scored, false), extractor: e.extractor
} AS trace, CASE WHEN e.error IS NULL THEN e.dag END AS dag,
[(t)-[:HAS_STEP]->(s:Step)-[:MEMBER_OF]->(c:Claim) | [s.id, c.id]] AS claims
ORDER BY t.position
