CYPHER 25
MATCH (r:ConsensusRunner {uid: $uid})
DELETE r
