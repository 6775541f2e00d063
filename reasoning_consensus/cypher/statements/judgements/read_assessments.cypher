CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_ASSESSMENT]->(a:Assessment {judge: $judge})
RETURN a.uid AS uid, a.ranking AS ranking, a.error AS error
