// Lock first and look afterwards, or two runners could both see a free question.
CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
SET q.lock = true
REMOVE q.lock
WITH q
WHERE q.status = 'pending' AND q.stage = $stage
  AND (q.lease_owner IS NULL OR q.lease_until <= datetime())
// A lease that was never given back tells of a death.
SET q.deaths = CASE WHEN q.lease_owner IS NULL THEN q.deaths ELSE coalesce(q.deaths, 0) + 1 END
SET q.lease_owner = $owner, q.lease_until = datetime() + duration({seconds: $seconds})
RETURN q.uid AS uid, q {
  .extractor, .embedder, .judge, .min_similarity, .strategy,
  across_types: coalesce(q.across_types, false),  // the first release kept types apart
  .panel_models, .panel_samples, .template, .seed, .min_traces, .budget, .payer, .payer_limit
} AS recipe
