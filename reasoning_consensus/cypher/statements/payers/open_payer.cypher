// The schema's lock keeps two first submissions from making two nodes.
CYPHER 25
MATCH (schema:ConsensusSchema {uid: 'schema'})
WHERE NOT EXISTS { (:ConsensusPayer {name: $name}) }
SET schema.lock = true
REMOVE schema.lock
MERGE (p:ConsensusPayer {name: $name})
ON CREATE SET p.requests = 0, p.prompt_tokens = 0, p.completion_tokens = 0
