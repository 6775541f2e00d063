// The claims of a question that cannot both hold, the most telling first.
// `answers` and `rival_answers` are those of the traces that hold each.
// :param id => 'late-notice'  // required: a question's id or uid
// :param collection => null  // needed only where several collections have that id
CYPHER 25
MATCH (q:Question) WHERE (q.id = $id OR q.uid = $id) AND q.judge IS NOT NULL
FILTER $collection IS NULL OR q.collection = $collection
MATCH (q)-[:HAS_CLAIM]->(a:Claim)-[r:CONTRADICTS]->(b:Claim)
RETURN q.collection AS collection, r.rank AS rank,
       a.id AS claim, a.text AS text, a.traces AS traces,
       COLLECT {
         MATCH (a)<-[:MEMBER_OF]-()<-[:HAS_STEP]-(t:Trace)
         RETURN DISTINCT t.verdict_key ORDER BY t.verdict_key
       } AS answers,
       b.id AS rival_claim, b.text AS rival_text, b.traces AS rival_traces,
       COLLECT {
         MATCH (b)<-[:MEMBER_OF]-()<-[:HAS_STEP]-(t:Trace)
         RETURN DISTINCT t.verdict_key ORDER BY t.verdict_key
       } AS rival_answers,
       r.settled AS settled
ORDER BY collection, rank
