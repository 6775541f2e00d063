CYPHER 25
UNWIND $steps AS uid
MATCH (s:Step {uid: uid})
RETURN uid, s.embedding_all_minilm_l6_v2 AS vector
