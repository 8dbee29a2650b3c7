"""One record for each built-in learner and witness. The records of bounds are `bounds.CATALOG`."""
