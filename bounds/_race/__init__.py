"""The race and degree bounds, and what follows from them. docs/race.md has the proofs."""
