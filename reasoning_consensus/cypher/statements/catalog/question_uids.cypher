// Only this product's questions have a `judge`: a shared database may hold others.
CYPHER 25
MATCH (q:Question)
WHERE q.judge IS NOT NULL AND ($collection IS NULL OR q.collection = $collection)
RETURN q.uid AS uid
ORDER BY q.collection, q.created_at, q.id
