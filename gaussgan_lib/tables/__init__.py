"""A sweep's results as the StatD2GAN paper's tables."""

from .published import published_runs

__all__ = ["published_runs"]
