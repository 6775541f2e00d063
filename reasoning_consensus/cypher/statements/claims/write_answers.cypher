CYPHER 25
MATCH (q:Question {uid: $uid})
UNWIND $answers AS row
MATCH (a:Claim {uid: row.claim})
SET a += row.properties
CREATE (q)-[:HAS_ANSWER]->(a)
WITH a, row
UNWIND row.proofs AS proof
CREATE (a)-[:HAS_PROOF]->(p:Proof)
SET p = proof.properties
WITH p, proof
UNWIND proof.bundles AS uid
MATCH (b:Bundle {uid: uid})
CREATE (p)-[:USES]->(b)
