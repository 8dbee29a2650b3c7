"""The one driver: claims x instances -> planned checks -> chunks -> evidence -> verdicts."""
