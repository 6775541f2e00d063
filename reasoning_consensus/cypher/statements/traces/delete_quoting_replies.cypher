// A judge's verdict stays if all that it was shown is among $texts. Any proof may quote any trace.
CYPHER 25
MATCH (q:Question {uid: $uid})
CALL (q) {
  MATCH (q)-[:HAS_JUDGEMENT]->(j:Judgement) WHERE NOT all(text IN j.texts WHERE text IN $texts)
  DETACH DELETE j
}
CALL (q) { MATCH (q)-[:HAS_ASSESSMENT]->(a:Assessment) DETACH DELETE a }
