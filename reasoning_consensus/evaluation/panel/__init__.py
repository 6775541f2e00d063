"""`eval panel`: which models are worth paying for, from stored traces alone."""
