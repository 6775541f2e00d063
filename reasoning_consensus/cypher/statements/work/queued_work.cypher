// Oldest first: either those that may still ask a language model, or those that will not.
// A worker sees only what is free, and what its own models can take further.
CYPHER 25
MATCH (q:Question)
WHERE q.queued_at <= datetime() AND q.status = 'pending' AND $asks_model = (
  q.stage = 'sample'
  OR (q.stage = 'extract' AND q.extractor <> $builtin)
  OR (q.stage <> 'score' AND q.judge <> $builtin)
) AND coalesce(q.lease_until <= datetime(), true) AND CASE q.stage
  WHEN 'sample' THEN any(model IN q.unsampled WHERE 'sample ' + model IN $offers)
  WHEN 'extract' THEN 'extract ' + q.extractor IN $offers
  WHEN 'merge' THEN 'merge ' + q.judge IN $offers
  ELSE true
END
RETURN q.uid AS uid
ORDER BY q.queued_at
LIMIT $limit
