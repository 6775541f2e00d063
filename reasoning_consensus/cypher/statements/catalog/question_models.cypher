CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(:Trace)-[:BY]->(m:Model)
RETURN DISTINCT m.uid AS uid
