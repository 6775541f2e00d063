// list_questions.cypher in another order. Those with no `doubt` come last.
CYPHER 25
MATCH (q:Question)
WITH q, coalesce(q.doubt, -1.0) AS doubt
WHERE (doubt < $after[0] OR (doubt = $after[0] AND q.uid > $after[1])) AND q.judge IS NOT NULL
  AND all(key IN keys($equal) WHERE coalesce(q[key], false) = $equal[key])
  AND ($differs IS NULL OR $differs = coalesce(q.answer_key <> q.majority_key, false))
  AND ($any_tie IS NULL OR $any_tie = coalesce(q.tied OR q.majority_tied, false))
  AND ($below IS NULL OR NOT (coalesce(q.reviewed, false) OR coalesce(q.confidence >= $below, false)))
  AND all(word IN $words WHERE toLower(q.id) CONTAINS word OR toLower(q.text) CONTAINS word
                               OR toLower(q.context) CONTAINS word)
RETURN q.uid AS uid, [doubt, q.uid] AS place
ORDER BY doubt DESC, uid
LIMIT $limit
