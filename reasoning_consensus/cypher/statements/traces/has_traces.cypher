CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN COUNT { (q)<-[:ABOUT]-(t:Trace) WHERE t.id IN $traces } = size($traces) AS found
