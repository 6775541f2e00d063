// Passes over a trace that was extracted, or whose verdict changed, since it was read.
CYPHER 25
UNWIND $extractions AS extraction
MATCH (t:Trace {uid: extraction.trace})-[:ABOUT]->(q:Question)
USING INDEX SEEK t:Trace(uid)  // or a small store's statistics make it a scan
WHERE coalesce(t.own_key, t.verdict_key, '') = coalesce(extraction.verdict_key, '')
  AND NOT EXISTS { (t)-[:HAS_EXTRACTION]->({current: true}) }
MERGE (e:Extraction {uid: extraction.uid})
ON CREATE SET e += extraction.properties, e.created_at = datetime()
SET e.current = true
MERGE (t)-[:HAS_EXTRACTION]->(e)
CALL (q, t, extraction) {
  UNWIND extraction.steps AS step
  CREATE (t)-[:HAS_STEP]->(s:Step:$(step.type))
  SET s = step, s.question = q.uid, s.collection = q.collection
  WITH s ORDER BY step.position
  RETURN collect(s) AS steps
}
UNWIND extraction.edges AS edge
WITH edge, steps[edge.premise] AS premise, steps[edge.target] AS target
CREATE (premise)-[:$(edge.type) {bundle: edge.bundle}]->(target)
