// row.type is SUPPORTS, DEFEATS or DROPPED.
CYPHER 25
UNWIND $bundles AS row
MATCH (target:Claim {uid: row.target})
CREATE (b:Bundle)-[:$(row.type)]->(target)
SET b = row.properties
CALL (b, row) { UNWIND row.premises AS uid MATCH (c:Claim {uid: uid}) CREATE (c)-[:PREMISE_OF]->(b) }
CALL (b, row) { UNWIND row.traces AS uid MATCH (t:Trace {uid: uid}) CREATE (t)-[:ATTESTS]->(b) }
