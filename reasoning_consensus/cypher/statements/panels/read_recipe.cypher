// No row for a question that this transaction has only just created.
CYPHER 25
MATCH (q:Question {uid: $uid})
USING INDEX q:Question(uid)  // or the planner may start from the index of statuses
FILTER q.status IS NOT NULL
RETURN q {
  .extractor, .embedder, .judge, .min_similarity, .strategy,
  across_types: coalesce(q.across_types, false),  // the first release kept types apart
  .panel_models, .panel_samples, .template, .seed, .min_traces, .budget, .payer, .payer_limit
} AS recipe, q.status AS status, q.revision > 0 OR EXISTS {
  (q)<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s) WHERE s.embedder IS NOT NULL
} AS embedded, q {.erased_models, .erased_samples} AS erased,
q.queued_at IS NOT NULL AS queued, coalesce(q.runs, []) <> [] AS in_hand
