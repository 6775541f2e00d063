CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s:Step)
FOREACH (key IN [key IN keys(s) WHERE key STARTS WITH 'embedding_'] | REMOVE s[key])
REMOVE s.embedder
