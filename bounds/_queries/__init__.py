"""What theory says about adaptive queries: widths, plans, attacks and composition."""
