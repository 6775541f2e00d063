CYPHER 25
RETURN EXISTS { MATCH (q:Question {collection: $collection}) WHERE q.judge IS NOT NULL } AS found
