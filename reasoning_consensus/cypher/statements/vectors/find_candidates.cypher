// The filter runs inside the index, so the limit counts only this question's steps.
// A score is (1 + cosine) / 2.
CYPHER 25
UNWIND $steps AS uid
MATCH (a:Step {uid: uid})
CALL (a) {
  MATCH (s:Step)
  SEARCH s IN (
    VECTOR INDEX embedding_all_minilm_l6_v2 FOR a.embedding_all_minilm_l6_v2
    WHERE s.question = a.question
    LIMIT $limit
  ) SCORE AS score
  FILTER score >= $min_score
  RETURN collect(s.uid) AS hits, collect(score) AS scores
}
RETURN uid, hits, scores
