"""A report as one HTML page, with the plots of both papers."""

from base64 import b64encode
from collections.abc import Iterator

from matplotlib.figure import Figure

from .. import plots
from ..plots import report as report_plots
from ..plots.theme import collector_paused, png
from .result import MOST_PLOTTED, Report, render


@collector_paused()
def page(report: Report) -> str:
    pictures = [
        (title, caption, b64encode(png(figure)).decode())
        for title, caption, figure in _figures(report)
    ]
    return render("page.html", report, rows=20, figures=pictures)


def _figures(report: Report) -> Iterator[tuple[str, str, Figure]]:
    """Each figure with its title and caption."""
    data, judge = report.judge.data, report.judge
    sets = {"real": data.train, "held-out": data.test, "synthetic": report.plotted}
    sets = {label: plots.thin(sequences, MOST_PLOTTED) for label, sequences in sets.items()}
    suspects = [c for c in report.faults["channel"].unique() if c in judge.schema.channels]
    if not report.findings.empty:
        yield (
            "Where the faults are",
            "The largest gap of each channel in each family of summaries, in floors. "
            "Significant ones are in bold. A pair counts for its more suspect channel.",
            report_plots.fault_map(report.findings, judge.schema.channels, report.source),
        )
    yield "Examples", "The worst channels, if any.", plots.gallery(sets, suspects[:4] or None)
    yield (
        "Distributions",
        "StatD2GAN's view. Calibration can put the histograms right whatever the generator does.",
        plots.marginals(sets),
    )
    yield (
        "Scores and structure",
        "Each metric against its floor, and the structure of one channel.",
        report_plots.structure(sets, suspects[0] if suspects else None, report.metrics),
    )
    yield "Overlays", "TTS-GAN's view: PCA and t-SNE.", report_plots.overlays(sets)
    if judge.comparison:
        yield (
            "Gaussian residuals",
            "The Gaussian GAN's plots, for a closed-form map to noise: normal scores, then an "
            "autoregression. The map is approximate, so compare the two rows with each other.",
            report_plots.residual_check(judge.comparison.features, sets),
        )
    if report.codes:
        yield (
            "Gaussian GAN codes",
            "The same plots for the trained encoder. They can pass white noise.",
            plots.gaussian_check(report.codes),
        )
