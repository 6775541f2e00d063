CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_JUDGEMENT]->(j:Judgement {model: $model})
RETURN count(j.error) AS unreadable
