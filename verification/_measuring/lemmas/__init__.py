"""The quantities in the papers' lemmas and counterexamples, in exact rational arithmetic."""
