// $vector names the property that holds the vectors of the question's embedder.
CYPHER 25
MATCH (q:Question {uid: $uid})<-[:ABOUT]-(t:Trace)
RETURN t {
  .id, .position, .vote, .scored, .discard_reason,
  models: [(t)-[:BY]->(m:Model) | m.name],
  extractions: COUNT { (t)-[:HAS_EXTRACTION]->(:Extraction {current: true}) }
} AS trace, COLLECT {
  MATCH (t)-[:HAS_STEP]->(s:Step)
  RETURN s {
    .id, .type, .text, .span, .question,
    has_vector: s.embedder = q.embedder AND s[$vector] IS NOT NULL,
    premises: [(p:Step)-[e:STEP_SUPPORTS|STEP_DEFEATS]->(s) | [type(e), e.bundle, p.id]],
    claims: [(s)-[:MEMBER_OF]->(c:Claim) | c.id]
  }
} AS steps
