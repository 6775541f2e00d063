// Disputes that recur across questions: both claims are alike, either way round.
// It searches the vector index for `probes` of the disputes, those of the first rank first.
// :param collection => null  // only this collection
// :param min_similarity => 0.9  // the least cosine, from 0.0 to 1.0
// :param probes => 300  // how many disputes to search for, from 1 to 5000
// :param limit => 100  // the most rows, from 1 to 100000
CYPHER 25
MATCH (q:Question)
WHERE q.judge IS NOT NULL AND ($collection IS NULL OR q.collection = $collection)
MATCH (q)-[:HAS_CLAIM]->(a:Claim)-[r:CONTRADICTS]->(b:Claim)
WITH a, r, b ORDER BY r.rank, a.uid LIMIT $probes
CALL (a, b) {
  MATCH (a)<-[:MEMBER_OF]-(one:Step {text: a.text}), (b)<-[:MEMBER_OF]-(other:Step {text: b.text})
  WHERE one.embedding_all_minilm_l6_v2 IS NOT NULL
  RETURN one, other LIMIT 1
}
// A score is (1 + cosine) / 2.
CALL (one, other) {
  MATCH (s:Step)
  SEARCH s IN (VECTOR INDEX embedding_all_minilm_l6_v2 FOR one.embedding_all_minilm_l6_v2
    LIMIT 200) SCORE AS score
  FILTER round(2 * score - 1, 4) >= $min_similarity
  WITH DISTINCT s  // without it, Neo4j 2026.01 fails to plan the query
  MATCH (s)-[:MEMBER_OF]->(c:Claim)-[like:CONTRADICTS]-(:Claim)<-[:MEMBER_OF]-(rival:Step)
  WHERE round(2 * vector.similarity.cosine(
    rival.embedding_all_minilm_l6_v2, other.embedding_all_minilm_l6_v2) - 1, 4) >= $min_similarity
  MATCH (q:Question)-[:HAS_CLAIM]->(c) WHERE $collection IS NULL OR q.collection = $collection
  RETURN collect(DISTINCT q) AS questions, collect(DISTINCT like) AS alike
}
FILTER size(questions) > 1
WITH a, r, b, questions, alike ORDER BY size(questions) DESC, size(a.text + b.text), a.text, b.text
WITH collect({a: a, r: r, b: b, questions: questions, alike: alike}) AS groups
// A rewording of a dispute that is listed already gets no row of its own.
UNWIND reduce(kept = [], next IN groups | CASE
  WHEN any(earlier IN kept WHERE next.r IN earlier.alike) THEN kept ELSE kept + next
END) AS found
RETURN found.a.text AS text, found.b.text AS rival_text, size(found.questions) AS questions,
       size([q IN found.questions WHERE q.outcome = 'right']) AS right,
       size([q IN found.questions WHERE q.outcome = 'wrong']) AS wrong,
       COLLECT { UNWIND found.questions AS q RETURN DISTINCT q.id ORDER BY q.id LIMIT 3 } AS examples
ORDER BY questions DESC, text
LIMIT $limit
