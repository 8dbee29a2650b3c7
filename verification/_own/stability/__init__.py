"""`check_stability`: its inputs, a random M, and the bounds on the gap."""
