"""The adaptive-query suite: widths, the attack, masks and the published experiments."""
