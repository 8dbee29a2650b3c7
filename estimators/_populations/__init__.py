"""Populations beyond a dense table: sparse tables, kernels, and two with no finite table."""
