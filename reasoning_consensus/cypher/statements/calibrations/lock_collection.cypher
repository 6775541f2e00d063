CYPHER 25
MERGE (c:ConsensusCollection {name: $collection})
SET c.lock = true
REMOVE c.lock
FILTER keys(c) <> []  // or it was deleted while this waited
RETURN coalesce(c.version, 0) AS version
