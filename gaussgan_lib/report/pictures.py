"""A report's pictures: one of each top fault, and for its page the plots of both papers."""

from base64 import b64encode
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from matplotlib.figure import Figure

from .. import plots
from ..evaluation.findings import varied
from ..evaluation.verdict import Verdict
from ..plots import report as report_plots
from ..plots.faults import fault
from ..plots.sets import Sets
from ..plots.theme import collector_paused, png

MOST_PICTURES, MOST_HISTOGRAMS = 3, 8


@collector_paused()
def fault_pictures(verdict: Verdict, sets: Sets) -> list[tuple[Any, str]]:
    """Each top fault with its picture, in base 64. Without faults, the largest blind spot's."""
    rows = verdict.faults.drop_duplicates(["channel", "kind"])
    # A copy is one in each of its channels too, and one picture shows them all.
    is_again = rows["kind"].isin(["copies", "repeats"]) & rows.duplicated("kind")
    rows = varied(rows[~is_again], MOST_PICTURES)
    if rows.empty:
        rows = verdict.blind_spots[:1].assign(kind="level", cause="")
    two = {name: sets[name] for name in ("real", "synthetic")}
    figures = ((row, fault(row, two, verdict.evidence.get(row.Index))) for row in rows.itertuples())
    return [(row, _base64(figure)) for row, figure in figures]


@collector_paused()
def general_pictures(report: Any) -> list[tuple[str, str, str]]:
    """Each plot of both papers, with its title and caption."""
    with ThreadPoolExecutor(1) as second_core:  # for t-SNE, while the other plots are drawn
        overlays = second_core.submit(report_plots.overlays, report.sets)
        drawn = [(title, caption, _base64(figure)) for title, caption, figure in _figures(report)]
    return [*drawn, ("Overlays", "TTS-GAN's view: PCA and t-SNE.", _base64(overlays.result()))]


def _base64(figure: Figure) -> str:
    return b64encode(png(figure)).decode()


def _figures(report: Any) -> Iterator[tuple[str, str, Figure]]:
    """Each figure with its title and caption."""
    judge, sets = report.judge, report.sets
    suspects = [c for c in report.suspects if c in judge.schema.channels]
    if "spectrum" in set(report.findings["family"]):
        yield (
            "Where the faults are",
            "The largest gap of each channel in each family of summaries, in floors. "
            "Significant ones are in bold. A pair counts for its more suspect channel.",
            report_plots.fault_map(report.findings, judge.schema.channels, report.source),
        )
    scalars = [judge.schema.channels[index] for index in judge.schema.columns.scalars]
    channels = list(dict.fromkeys(suspects + scalars))
    two = {name: sets[name] for name in ("real", "synthetic")}
    yield "Examples", "The worst channels, if any.", plots.gallery(two, channels[:MOST_PICTURES])
    yield (
        "Distributions",
        "StatD2GAN's view. Calibration can put the histograms right whatever the generator does.",
        plots.marginals(sets, channels[:MOST_HISTOGRAMS]),
    )
    yield (
        "Scores and structure",
        "Each metric against its floor, and the structure of one channel.",
        report_plots.structure(sets, report.metrics.channel, report.metrics),
    )
    if judge.latest:
        yield (
            "Gaussian residuals",
            "The Gaussian GAN's plots, for a closed-form map to noise: normal scores, then an "
            "autoregression. The map is approximate, so compare the two rows with each other.",
            report_plots.residual_check(judge.latest.comparison.features, sets),
        )
    if report.codes:
        yield (
            "Gaussian GAN codes",
            "The same plots for the trained encoder. They can pass white noise.",
            plots.gaussian_check(report.codes),
        )
