CYPHER 25
MATCH (q:Question {uid: $uid})
DETACH DELETE q
