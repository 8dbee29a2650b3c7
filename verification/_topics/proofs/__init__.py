"""The lemmas of Feldman and Vondrak's proofs, each by exact enumeration."""
