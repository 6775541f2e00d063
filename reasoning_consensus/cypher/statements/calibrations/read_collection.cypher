CYPHER 25
OPTIONAL MATCH (c:ConsensusCollection {name: $collection})
RETURN coalesce(c.version, 0) AS version, c.in_force_json AS in_force, c.proposed_json AS proposed
