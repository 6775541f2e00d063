// By uid, or by id with or without a collection.
// Only this product's questions have a `judge`: a shared database may hold others.
CYPHER 25
CALL () {
  MATCH (q:Question {id: $id}) RETURN q
  UNION
  MATCH (q:Question {uid: $id}) RETURN q
}
FILTER q.judge IS NOT NULL AND ($collection IS NULL OR q.collection = $collection)
RETURN q.uid AS uid, q.collection AS collection
ORDER BY collection
