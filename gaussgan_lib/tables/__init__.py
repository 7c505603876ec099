"""A sweep's results as tables: the StatD2GAN paper's own, and both papers' claims."""

from .claims import claims
from .export import export
from .generators import compare_generators
from .paper import paper_tables
from .published import published_runs
from .results import committed_results, find_results, what_is_missing
from .table import Table

__all__ = [
    "Table",
    "claims",
    "committed_results",
    "compare_generators",
    "export",
    "find_results",
    "paper_tables",
    "published_runs",
    "what_is_missing",
]
