// Ends every write: the question's next stage is whatever its evidence still lacks.
CYPHER 25
MATCH (q:Question {uid: $uid})
WITH q, CASE
  WHEN EXISTS {
    (q)<-[:ABOUT]-(t:Trace)
    WHERE t.verdict_key IS NOT NULL AND NOT EXISTS { (t)-[:HAS_EXTRACTION]->({current: true}) }
  } THEN 'extract'
  WHEN EXISTS {
    (q)<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s) WHERE coalesce(s.embedder <> q.embedder, true)
  } THEN 'embed'
  WHEN EXISTS {
    (q)<-[:ABOUT]-(t:Trace)-[:HAS_STEP]->(s) WHERE t.verdict_key IS NOT NULL AND s.judge IS NULL
  } THEN 'merge'
  WHEN q.causes <> [] AND EXISTS { (q)<-[:ABOUT]-(:Trace) } THEN 'score'
END AS stage
SET q.stage = stage,
    q.status = CASE
      WHEN stage IS NOT NULL THEN 'pending'
      WHEN q.revision = 0 THEN 'waiting'
      ELSE 'done'
    END,
    q.version = randomUUID(), q.attempts = 0, q.error = null
