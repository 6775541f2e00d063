// A cluster that no judge has recorded yet came with the input.
CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(:Trace)-[:HAS_STEP]->(s:Step)
WHERE $given_too OR s.judge <> 'given'
REMOVE s.cluster, s.judge, s.verdict, s.matched, s.similarity
