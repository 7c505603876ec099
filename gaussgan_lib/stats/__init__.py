"""Statistics that know nothing of generators: normality and paired tests."""
