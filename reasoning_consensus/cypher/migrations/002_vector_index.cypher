// The default embedding model's index. Another model gets its own when it is first used.
CYPHER 25
CREATE VECTOR INDEX embedding_all_minilm_l6_v2 IF NOT EXISTS
FOR (s:Step) ON s.embedding_all_minilm_l6_v2 WITH [s.question, s.type, s.collection]
OPTIONS {indexConfig: {
  `vector.dimensions`: 384,
  `vector.similarity_function`: 'cosine',
  `vector.quantization.type`: 'none'
}};
