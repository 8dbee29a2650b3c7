"""Estimates of what a claim is about, with intervals that are valid at every sample size."""
