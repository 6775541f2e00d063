// What search_claims looks for, with no index: filter the claims, then compare all their steps.
CYPHER 25
MATCH (q:Question)
WHERE q.judge IS NOT NULL AND ($collection IS NULL OR q.collection = $collection)
CALL (q) {
  MATCH (q)-[:HAS_CLAIM]->(c)
  WHERE c.weight >= $min_weight AND ($type IS NULL OR c.type = $type)
  MATCH (c)<-[:MEMBER_OF]-(s)
  WITH c, s, vector.similarity.cosine(s.embedding_all_minilm_l6_v2, $vector) AS score
  WHERE score IS NOT NULL
  RETURN c, max([score, s.text]) AS nearest
}
WITH q, c, round(2 * nearest[0] - 1, 4) AS similarity, nearest[1] AS wording
ORDER BY similarity DESC, c.weight DESC, c.uid LIMIT $k
RETURN c.id AS id, c.uid AS uid, c.type AS type, c.text AS text, c.weight AS weight,
       c.traces AS traces, similarity, wording,
       q.id AS question_id, q.uid AS question_uid, q.collection AS collection
