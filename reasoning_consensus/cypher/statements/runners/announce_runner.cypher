// Say that a runner lives for another $seconds, and find those that have died.
CYPHER 25
MERGE (r:ConsensusRunner {uid: $uid})
ON CREATE SET r.started_at = datetime()
SET r += $properties, r.until = datetime() + duration({seconds: $seconds})
RETURN COLLECT { MATCH (dead:ConsensusRunner) WHERE dead.until < datetime() RETURN dead.uid } AS dead
