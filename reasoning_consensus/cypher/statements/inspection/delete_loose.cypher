// Derived nodes only, and only while they are still loose: rescoring gives new nodes the same uids.
CYPHER 25
CALL () {
  MATCH (n:Claim) WHERE n.uid IN $uids AND NOT EXISTS { (:Question)-[:HAS_CLAIM]->(n) } RETURN n
  UNION
  MATCH (n:Bundle) WHERE n.uid IN $uids AND NOT EXISTS { (n)-[:SUPPORTS|DEFEATS|DROPPED]->(:Claim) }
  RETURN n
  UNION
  MATCH (n:Proof)
  WHERE n.uid IN $uids AND NOT EXISTS { (:Question)-[:HAS_ANSWER]->()-[:HAS_PROOF]->(n) }
  RETURN n
}
DETACH DELETE n
