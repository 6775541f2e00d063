"""What a submission, a redo or a retry changes in the store, before any stage runs."""
