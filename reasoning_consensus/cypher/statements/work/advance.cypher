// Ends every write: the question's next stage is whatever its evidence still lacks.
CYPHER 25
MATCH (q:Question {uid: $uid})
WITH q, COLLECT {
  UNWIND range(0, size(coalesce(q.panel_models, [])) - 1) AS i
  WITH q.panel_models[i] AS model, q.panel_samples[i] AS wanted
  WHERE NOT model IN q.missing_models AND wanted > COUNT {
    MATCH (q)<-[:ABOUT]-(t:Trace {model: model}) WHERE t.sample < wanted RETURN t.sample AS sample
    UNION  // a sample that was deleted is not taken again
    UNWIND range(0, size(coalesce(q.erased_models, [])) - 1) AS j
    FILTER q.erased_models[j] = model AND q.erased_samples[j] < wanted
    RETURN q.erased_samples[j] AS sample
  }
  RETURN model
} AS unsampled, EXISTS { (q)<-[:ABOUT]-(:Trace) } AS has_traces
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
    q.unsampled = unsampled, q.version = randomUUID(), q.attempts = 0, q.deaths = null,
    q.error = error,
    q.queued_at = CASE WHEN error IS NULL AND stage IS NOT NULL THEN q.queued_at END
RETURN q.status = 'failed' AS failed
