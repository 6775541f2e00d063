CYPHER 25
MATCH (q:Question {uid: $uid})
RETURN properties(q) AS question, COLLECT {
  MATCH (q)<-[:ABOUT]-(t:Trace)
  OPTIONAL MATCH (t)-[:HAS_EXTRACTION]->(e:Extraction {current: true})
  RETURN t {
    .id, .model, .text, .verdict, .ending, .metadata, .audit_sides,
    verdict_key: coalesce(t.own_key, t.verdict_key),
    sampling: CASE WHEN t.sample IS NOT NULL THEN t {
      .sample, .seed, .temperature, .prompt, .cut_off, .weak, .max_tokens, .top_p, .top_k, .min_p,
      .repetition_penalty, .presence_penalty, .frequency_penalty, .reasoning_effort
    } END,
    extraction: e {.extractor, .dag, .error},
    clusters: [(t)-[:HAS_STEP]->(s:Step) | [s.id, s.cluster]]
  } AS trace
  ORDER BY t.position
} AS traces, COLLECT {
  MATCH (q)-[:HAS_AUDIT_ENTRY]->(entry:AuditEntry) RETURN properties(entry) ORDER BY entry.number
} AS log
