CYPHER 25
MERGE (c:ConsensusCollection {name: $collection})
SET c.in_force_json = $weighting, c.proposed_json = null
