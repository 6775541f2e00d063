// The questions. `consensus browse ID` draws the reasoning behind one answer.
CYPHER 25
MATCH (q:Question) WHERE q.judge IS NOT NULL
RETURN q.collection AS collection, q.id AS id, left(q.text, 100) AS question,
       q.answer_text AS answer, round(q.share, 2) AS share
ORDER BY collection, id
LIMIT 1000
