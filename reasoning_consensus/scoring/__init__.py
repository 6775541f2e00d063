"""Pure: from traces and their clusters to weights, answers and proofs."""
