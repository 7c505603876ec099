"""Compiled CPU kernels for the full-size networks, whose cost is not in torch's matrix products.

numba compiles each on first use, which takes seconds, so only long trainings import them.
"""
