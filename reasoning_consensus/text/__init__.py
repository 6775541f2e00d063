"""Pure rules of language that every stage shares: sentences, words, numbers and replies."""
