"""The uniform-stability suite: its claims, controls, instances, grids and figures."""
