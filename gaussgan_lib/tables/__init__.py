"""A sweep's results as the StatD2GAN paper's tables."""

from .export import export
from .paper import paper_tables
from .published import published_runs
from .results import find_results, what_is_missing
from .table import Table

__all__ = ["Table", "export", "find_results", "paper_tables", "published_runs", "what_is_missing"]
