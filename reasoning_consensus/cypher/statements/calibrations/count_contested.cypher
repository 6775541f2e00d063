// Of some of a collection's questions with equal votes, those on which two models differ.
CYPHER 25
MATCH (q:Question {collection: $collection})
WITH q LIMIT $limit
FILTER q.weighting = 'simple'
CALL (q) {
  MATCH (q)<-[:ABOUT]-(t:Trace {scored: true})
  RETURN count(DISTINCT t.model) AS models, count(DISTINCT t.verdict_key) AS answers
}
FILTER models > 1 AND answers > 1
RETURN count(q) AS contested
