// Each step that merging placed by another step, with that one. A given cluster has no such match.
CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(t:Trace)-[:HAS_STEP]->(s:Step)
WHERE s.verdict IN ['identical', 'same']
MATCH (matched:Step {uid: s.matched})<-[:HAS_STEP]-(other:Trace)
RETURN [t.id, s.id] AS step, [other.id, matched.id] AS matched
ORDER BY t.position, s.position
