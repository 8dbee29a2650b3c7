"""What the driver measures: the protocols of instances, and instances made from a function."""
