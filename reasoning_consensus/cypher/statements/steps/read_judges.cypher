CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s:Step)
WHERE s.judge IS NOT NULL
RETURN DISTINCT s.judge AS judge
