// An index cannot be named by a parameter, so the store puts in another model's name.
// Quantization is turned off by its older key, since servers before 2026.06 know no other.
CYPHER 25
CREATE VECTOR INDEX embedding_all_minilm_l6_v2 IF NOT EXISTS
FOR (s:Step) ON s.embedding_all_minilm_l6_v2 WITH [s.question, s.type, s.collection]
OPTIONS {indexConfig: {
  `vector.dimensions`: $dimensions,
  `vector.similarity_function`: 'cosine',
  `vector.quantization.enabled`: false
}}
