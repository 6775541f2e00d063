CYPHER 25
MATCH (q:Question {status: 'failed'})
WHERE q.judge IS NOT NULL
RETURN q {.id, .collection, .stage, .error} AS failure
ORDER BY q.collection, q.id
