"""The two papers' own experiments, tables and claims."""
