"""Upper bounds on the gap of a uniformly stable learner."""
