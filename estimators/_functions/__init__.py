"""Functions M(S, z) that users write themselves."""
