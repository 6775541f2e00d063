CYPHER 25
UNWIND $uids AS uid
MATCH (q:Question {uid: uid})
RETURN uid, q {.id, .collection, .status, .stage, .error} AS question,
       [(q)<-[:ABOUT]-(t:Trace) WHERE t.discard_reason IS NOT NULL | t.discard_reason] AS discards
