"""What an English sentence says, and whether two differ. Merging and grounding share these."""
