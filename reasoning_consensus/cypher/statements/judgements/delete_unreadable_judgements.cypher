CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_JUDGEMENT]->(j:Judgement {model: $model})
WHERE j.error IS NOT NULL
DETACH DELETE j
