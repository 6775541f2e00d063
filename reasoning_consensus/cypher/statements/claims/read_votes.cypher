CYPHER 25
MATCH (:Question {uid: $uid})<-[:ABOUT]-(t:Trace {scored: true})
RETURN t.id AS id, t.vote AS vote
