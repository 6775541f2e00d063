// Only this product's questions have a `judge`: a shared database may hold others.
CYPHER 25
MATCH (q:Question)
WHERE q.judge IS NOT NULL
RETURN q.collection AS collection, q.status AS status, q.stage AS stage, count(q) AS questions,
       sum(COUNT { (q)<-[:ABOUT]-() }) AS traces, sum(q.traces_scored) AS traces_scored
ORDER BY collection
