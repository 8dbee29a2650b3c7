"""The applications of uniform stability: learners, their constants and their excess risk."""
