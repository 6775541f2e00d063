// 0 in a database that this product has never used.
CYPHER 25
OPTIONAL MATCH (schema:ConsensusSchema {uid: 'schema'})
RETURN coalesce(max(schema.version), 0) AS version
