CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(t:Trace)-[:HAS_EXTRACTION]->(e:Extraction)
WHERE NOT e.current AND e.extractor = $extractor
  AND e.verdict_key = coalesce(t.own_key, t.verdict_key)
  AND e.error IS NULL
RETURN t.id AS id, e.dag AS dag
ORDER BY e.created_at
