CYPHER 25
OPTIONAL MATCH (schema:ConsensusSchema {uid: 'schema'})
RETURN coalesce(schema.changes, 0) AS changes
