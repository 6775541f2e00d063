// The caller holds the collection's lock. A weighting that is stored never changes.
CYPHER 25
MATCH (c:ConsensusCollection {name: $collection})
SET c += $properties
WITH c
UNWIND $weightings AS row
MERGE (w:Weighting {uid: row.uid})
ON CREATE SET w = row, w.collection = c.name
