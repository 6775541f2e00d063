// Never lowers it: another process may be further on.
CYPHER 25
MERGE (schema:ConsensusSchema {uid: 'schema'})
SET schema.version = CASE WHEN schema.version > $version THEN schema.version ELSE $version END
