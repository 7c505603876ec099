"""A sweep's results as tables: the StatD2GAN paper's own, and both papers' claims."""

from ..reproduction.claims import claims
from ..reproduction.own_runs import run_sets, side_by_side
from ..reproduction.published import published_runs
from ..reproduction.results import committed_results, find_results, what_is_missing
from ..reproduction.table import Table
from ..reproduction.tables import paper_tables
from .export import export
from .generators import compare_generators

__all__ = [
    "Table",
    "claims",
    "committed_results",
    "compare_generators",
    "export",
    "find_results",
    "paper_tables",
    "published_runs",
    "run_sets",
    "side_by_side",
    "what_is_missing",
]
