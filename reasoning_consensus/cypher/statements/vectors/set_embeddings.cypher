// Each distinct text's vector is sent once, for all the steps that have it.
CYPHER 25
UNWIND $rows AS row
UNWIND row.steps AS uid
MATCH (s:Step {uid: uid})
SET s.embedder = $embedder
WITH s, row
CALL db.create.setNodeVectorProperty(s, 'embedding_all_minilm_l6_v2', row.vector)
