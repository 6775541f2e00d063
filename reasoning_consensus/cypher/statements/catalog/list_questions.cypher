// A page in the order of the index on ids, so that a late page costs no more than the first.
CYPHER 25
MATCH (q:Question)
WHERE q.id >= $after[0] AND (q.id > $after[0] OR q.collection > $after[1]) AND q.judge IS NOT NULL
  AND all(key IN keys($equal) WHERE coalesce(q[key], false) = $equal[key])
  AND ($differs IS NULL OR $differs = coalesce(q.answer_key <> q.majority_key, false))
  AND ($any_tie IS NULL OR $any_tie = coalesce(q.tied OR q.majority_tied, false))
  AND ($below IS NULL OR NOT (coalesce(q.reviewed, false) OR coalesce(q.confidence >= $below, false)))
  AND all(word IN $words WHERE toLower(q.id) CONTAINS word OR toLower(q.text) CONTAINS word
                               OR toLower(q.context) CONTAINS word)
RETURN q.uid AS uid, [q.id, q.collection] AS place
ORDER BY q.id, q.collection
LIMIT $limit
