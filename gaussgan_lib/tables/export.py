"""Writing tables and figures as files for a manuscript."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from ..experiments.folders import folder
from ..experiments.table import as_csv
from ..files import whole_file
from ..plots.theme import literal
from ..reproduction.table import Table

POINTS, LINE_SPACING, CHARACTER_WIDTH, MARGIN = 9, 1.5, 0.61, 0.4  # the last in inches
NARROWEST = 90


def export(
    tables: Mapping[int | str, Table],
    figures: Mapping[str, Figure],
    results: str | Path | None = None,
) -> Path:
    """Write each table as CSV and LaTeX, all of them as `tables.pdf`, and each figure as PDF.

    They go in `figures/` under the results folder, which is returned. If `results` is a file,
    such as a committed table, the default results folder stands in.
    """
    out = folder(None if folder(results).is_file() else results) / "figures"
    for table in tables.values():
        stem = table.title.lower().replace(" ", "_")
        for suffix, text in (("csv", as_csv(table.numbers)), ("tex", table.to_latex())):
            with whole_file(out / f"{stem}.{suffix}") as draft:
                draft.write_text(text, encoding="utf-8")
    with whole_file(out / "tables.pdf") as draft, PdfPages(draft) as pages:
        for table in tables.values():
            pages.savefig(_page(table))
    for name, figure in figures.items():
        with whole_file(out / f"{name}.pdf") as draft:
            figure.savefig(draft)
    return out


def _page(table: Table) -> Figure:
    """The table in a typewriter face, on a page of its own size; it needs no LaTeX."""
    rows = table.lines()
    width = max([NARROWEST, *map(len, rows)])
    rule = ["─" * len(rows[0])] if rows else []
    heading = fill(f"{table.title}. {table.legend}", width).splitlines()
    lines = [*heading, *rule, *rows[:1], *rule, *rows[1:], *rule]
    em = POINTS / 72
    size = (width * CHARACTER_WIDTH * em + 2 * MARGIN, len(lines) * LINE_SPACING * em + 2 * MARGIN)
    page = Figure(figsize=size)
    for place, line in enumerate(lines, start=1):
        height = 1 - (MARGIN + place * LINE_SPACING * em) / size[1]
        page.text(MARGIN / size[0], height, literal(line), family="monospace", size=POINTS)
    return page
