// Ends every write: the question's next stage is whatever its evidence still lacks.
// `unsampled` names the models that owe samples. `owed`, in records/recipes.py, works that out.
CYPHER 25
MATCH (q:Question {uid: $uid})
WITH q, q.unsampled AS unsampled, EXISTS { (q)<-[:ABOUT]-(:Trace) } AS has_traces
WITH q, unsampled, CASE
  WHEN unsampled <> [] THEN 'sample'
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
  WHEN q.causes <> [] AND has_traces THEN 'score'
END AS stage,
// Every sample failed, so there is nothing to make even a partial result of.
CASE WHEN unsampled = [] AND NOT has_traces THEN q.missing_reasons[0] END AS error
SET q.stage = CASE WHEN error IS NULL THEN stage ELSE 'sample' END,
    q.status = CASE
      WHEN error IS NOT NULL THEN 'failed'
      WHEN stage IS NOT NULL THEN 'pending'
      WHEN q.revision = 0 THEN 'waiting'
      ELSE 'done'
    END,
    q.version = randomUUID(), q.attempts = 0, q.deaths = null,
    q.error = error,
    q.runs = CASE WHEN error IS NULL AND stage IS NOT NULL THEN q.runs ELSE [] END,
    q.queued_at = CASE WHEN error IS NULL AND stage IS NOT NULL THEN q.queued_at END
RETURN q.status = 'failed' AS failed
