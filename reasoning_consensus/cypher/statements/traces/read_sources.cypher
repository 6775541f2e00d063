// The steps that were merged into one claim. An answer has none, so it gives its conclusions'.
CYPHER 25
MATCH (:Question {uid: $uid})-[:HAS_CLAIM]->(c:Claim {id: $claim})
CALL (c) {
  RETURN c AS part
  UNION
  MATCH (c:Answer)<-[:SUPPORTS]-(:Bundle)<-[:PREMISE_OF]-(part:Claim) RETURN part
}
MATCH (part)<-[m:MEMBER_OF]-(s:Step)<-[:HAS_STEP]-(t:Trace)
OPTIONAL MATCH (matched:Step {uid: m.matched})
WHERE matched <> s
RETURN {
  trace: t.id, model: t.model, step: s.id, text: s.text, span: s.span,
  judge: m.judge, verdict: m.verdict, similarity: m.similarity, matched: matched.text
} AS source
ORDER BY t.position, s.position
