// The best claims among those of the $limit steps nearest to $vector. A score is (1 + cosine) / 2.
// The index's filter takes no OR, so a type or a collection is a range: one value, or all.
CYPHER 25
MATCH (s:Step)
SEARCH s IN (
  VECTOR INDEX embedding_all_minilm_l6_v2 FOR $vector
  WHERE s.type >= $first_type AND s.type <= $last_type
    AND s.collection >= $first_collection AND s.collection <= $last_collection
  LIMIT $limit
) SCORE AS score
MATCH (s)-[:MEMBER_OF]->(c:Claim)
WHERE c.weight >= $min_weight
WITH c, max([score, s.text]) AS nearest
MATCH (q:Question)-[:HAS_CLAIM]->(c)
WHERE q.judge IS NOT NULL
WITH q, c, round(2 * nearest[0] - 1, 4) AS similarity, nearest[1] AS wording
ORDER BY similarity DESC, c.weight DESC, c.uid LIMIT $k
RETURN c.id AS id, c.uid AS uid, c.type AS type, c.text AS text, c.weight AS weight,
       c.traces AS traces, similarity, wording,
       q.id AS question_id, q.uid AS question_uid, q.collection AS collection
