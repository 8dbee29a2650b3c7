"""Lower bounds: gaps that some gamma-stable function reaches, so that no theorem can beat them.

The witnesses and their proofs are in docs/derivations.md and docs/race.md. A witness needs a whole
sample, so a fractional n is rounded up. Results are rounded down, by about one part in 1e13, so
that rounding never carries one past its witness.
"""
