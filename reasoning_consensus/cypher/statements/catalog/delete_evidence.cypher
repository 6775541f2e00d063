// A question's traces, extractions, steps, vectors, judgements, assessments, costs and revisions.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) {
  MATCH (q)<-[:ABOUT]-(:Trace)-[:HAS_STEP|HAS_EXTRACTION]->(part:Step|Extraction)
  DETACH DELETE part
}
CALL (q) { MATCH (q)<-[:ABOUT]-(t:Trace) DETACH DELETE t }
CALL (q) {
  MATCH (q)-[:HAS_REVISION|HAS_JUDGEMENT|HAS_ASSESSMENT|HAS_COST]->
        (part:Revision|Judgement|Assessment|Cost)
  DETACH DELETE part
}
