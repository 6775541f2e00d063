// Whether the index answers yet, and what length of vector it takes.
CYPHER 25
SHOW VECTOR INDEXES YIELD name, state, options
WHERE name = 'embedding_all_minilm_l6_v2'
RETURN state, options.indexConfig['vector.dimensions'] AS dimensions
