// Whether the question has $embedder's vectors, which $vector names, and no others.
CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN q.embedder = $embedder AND NOT EXISTS {
  (q)<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s:Step)
  WHERE (q.stage IS NULL OR s.embedder IS NOT NULL)
    AND [key IN keys(s) WHERE key STARTS WITH 'embedding_'] <> [$vector]
} AS is_done, coalesce(q.lease_until > datetime(), false) AS is_leased
