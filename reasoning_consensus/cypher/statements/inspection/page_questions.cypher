// In the order of the uid's index. Only this product's questions have a `judge`.
CYPHER 25
MATCH (q:Question)
WHERE q.uid > $after AND q.judge IS NOT NULL AND ($collection IS NULL OR q.collection = $collection)
RETURN q.uid AS uid
ORDER BY q.uid
LIMIT $limit
