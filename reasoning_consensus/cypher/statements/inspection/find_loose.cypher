// Nodes that no question reaches, the derived ones first. The form of a uid tells ours from others'.
CYPHER 25
CALL () {
  MATCH (n:Claim) WHERE NOT EXISTS { (:Question)-[:HAS_CLAIM]->(n) } RETURN n, 'Claim' AS label
  UNION ALL
  MATCH (n:Bundle) WHERE NOT EXISTS { (n)-[:SUPPORTS|DEFEATS|DROPPED]->(:Claim) }
  RETURN n, 'Bundle' AS label
  UNION ALL
  MATCH (n:Proof) WHERE NOT EXISTS { (:Question)-[:HAS_ANSWER]->()-[:HAS_PROOF]->(n) }
  RETURN n, 'Proof' AS label
  UNION ALL
  MATCH (n:Trace) WHERE NOT EXISTS { (n)-[:ABOUT]->(:Question) } RETURN n, 'Trace' AS label
  UNION ALL
  MATCH (n:Step|Extraction) WHERE NOT EXISTS { (:Trace)-[:HAS_STEP|HAS_EXTRACTION]->(n) }
  RETURN n, CASE WHEN n:Step THEN 'Step' ELSE 'Extraction' END AS label
  UNION ALL
  MATCH (n:Revision|Judgement|Assessment|Cost|AuditEntry)
  WHERE NOT EXISTS { (:Question|Deletion)-->(n) }
  RETURN n, labels(n)[0] AS label
}
FILTER n.uid =~ '[a-z]-[0-9a-f]{20}'
RETURN label, n.uid AS uid
LIMIT $limit
