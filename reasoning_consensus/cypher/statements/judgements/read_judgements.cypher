CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_JUDGEMENT]->(j:Judgement {judge: $judge})
RETURN j.uid AS uid, j.parts AS parts, j.error AS error,
       coalesce(j.contradictions, []) AS contradictions
