// The verdict on each step is evidence, so it lives on the step and outlasts any claim.
CYPHER 25
UNWIND $rows AS row
MATCH (s:Step {uid: row.step})
MATCH (matched:Step {uid: row.matched})
SET s.cluster = row.cluster, s.judge = row.judge, s.verdict = row.how, s.matched = row.matched,
    s.similarity = coalesce(row.similarity, round(2 * vector.similarity.cosine(
      s.embedding_all_minilm_l6_v2, matched.embedding_all_minilm_l6_v2) - 1, 4))
