// Claims, bundles, answers, proofs and disputes as an analyst would reach them.
CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN COLLECT {
  MATCH (q)-[:HAS_CLAIM]->(c:Claim)
  RETURN c {
    .id, .type, .text, .weight, .gate, .mass, .defeat_mass, .traces, .models,
    rejected: coalesce(c.rejected, false), labelled: c.type IN labels(c)
  }
} AS claims, COLLECT {
  MATCH (q)-[:HAS_CLAIM]->(c:Claim)<-[e:SUPPORTS|DEFEATS|DROPPED]-(b:Bundle)
  RETURN b {
    .id, .kind, .strength, .mass, .traces, .models, target: c.id, relationship: type(e),
    premises: [(p:Claim)-[:PREMISE_OF]->(b) | p.id], trace_ids: [(t:Trace)-[:ATTESTS]->(b) | t.id]
  }
} AS bundles, COLLECT {
  MATCH (q)-[:HAS_ANSWER]->(a:Claim)
  RETURN a {.label, .key, .rank, .share, .net_support, .confidence}
} AS answers, COLLECT {
  MATCH (q)-[:HAS_ANSWER]->(a:Claim)-[:HAS_PROOF]->(p:Proof)
  RETURN p {
    .kind, .rank, .score, .traces, .stitched, answer: a.label,
    bundles: [(p)-[:USES]->(b:Bundle) | b.id]
  }
} AS proofs, COLLECT {
  MATCH (q)-[:HAS_CLAIM]->(a:Claim)-[r:CONTRADICTS]->(b:Claim)
  RETURN r {.rank, .strength, .settled, claims: [a.id, b.id]}
} AS disputes
