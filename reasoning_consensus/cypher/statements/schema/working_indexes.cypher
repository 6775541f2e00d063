// A constraint's index has the constraint's name.
CYPHER 25
SHOW INDEXES YIELD name, state
WHERE state <> 'FAILED'
RETURN name
