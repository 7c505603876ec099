"""What `evaluate` returns, as text, as JSON and as a notebook's table."""

import json
from dataclasses import dataclass
from math import isfinite
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr
from jinja2 import Environment, PackageLoader

from ..errors import require_choice
from ..evaluation.findings import varied
from ..evaluation.judge import Judge
from ..evaluation.verdict import Verdict
from ..files import whole_file
from ..metrics.scores import ROUNDING_ERROR, Scores
from ..series import source_of
from . import glossary

FORMAT = 1
# Jinja escapes everything, so users' names stay text.
TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)


@dataclass(frozen=True, eq=False, repr=False)
class Report(Verdict):
    """What `evaluate` returns. It prints its verdict and worst findings, in a notebook as pictures.

    Attributes:
        verdict: `"consistent"`, `"different"`, `"copied"` or `"inconclusive"`.
        p_value: The smallest adjusted p of all findings, or 1 if nothing could be tested.
        distance: How far the samples lie from the real data, by which `compare` ranks them. It is
            about 1 for fresh real data, grows with the fault, and is NaN if there is too little
            data for a floor. Copies lie near, so read the verdict too.
        findings: A DataFrame with a row for every test, worst first: `channel`, `aspect`, `size`
            (the gap over its floor), `p_adjusted`, `description`, `family`, the `kind` of fault,
            its likely `cause`, and for a pair of channels the `other`.
        blind_spots: A DataFrame of each `channel` and `aspect` in which this data could hide a
            gross fault, with a `description`, and the `gap` seen as a share of a gross one.
            It is empty when the verdict is `consistent`.
        notes: Sentences on a mismatch of scale, too little data, drift in the real data and the
            like.
        metrics: What `score` returns, for the channel at fault (`metrics.channel`), and the S
            scores if a Gaussian GAN was given.
        sensitivity: If it was asked for, a DataFrame by defect: the smallest `strength` caught
            (NaN if none is), its `meaning`, and the top `finding` at that strength.
        count: The number of synthetic sequences.
        judge: Call it with other samples for a verdict without studying the real data again.
    """

    metrics: Scores
    sensitivity: pd.DataFrame | None
    count: int
    judge: Judge
    sets: dict[str, xr.DataArray]
    codes: dict[str, xr.DataArray]

    @property
    def source(self) -> str:
        """The name of the real data."""
        return self.judge.data.source

    @property
    def subject(self) -> str:
        """One line on what was compared with what."""
        origin = source_of(self.sets["synthetic"])
        return f"{self.count:,} samples ({origin}) against {self.judge.data}"

    def __repr__(self) -> str:
        lines = [super().__repr__(), self.subject]
        if self.sensitivity is not None:
            caught = self.sensitivity["strength"].map("{:g}".format).replace("nan", "none")
            lines.append("Smallest strength caught: " + ", ".join(caught.index + " " + caught))
        return "\n".join(lines)

    def to_json(self) -> str:
        """The report as strict JSON, in which a metric that does not apply is null."""
        content = {
            "format": FORMAT,
            "source": self.source,
            "synthetic_source": source_of(self.sets["synthetic"]),
            "samples": self.count,
            "verdict": self.verdict,
            "p_value": self.p_value,
            "distance": self.distance if self.estimate else None,
            "distance_interval": self.estimate.interval if self.estimate else None,
            "notes": self.notes,
            "blind_spots": self.blind_spots.to_dict("records"),
            "metrics_channel": self.metrics.channel,
            "metrics": {k: v if isfinite(v) else None for k, v in self.metrics.items()},
            "findings": self.findings.to_dict("records"),
        }
        if self.sensitivity is not None:
            table = self.sensitivity.reset_index()
            content["sensitivity"] = json.loads(table.to_json(orient="records"))
        return json.dumps(content, indent=1, allow_nan=False)

    def to_html(self) -> str:
        """The report as one HTML page that needs no other file, with the plots of both papers."""
        from .pictures import general_pictures  # matplotlib loads as slowly as a verdict comes

        return _render("page.html", self, rows=20, figures=general_pictures(self))

    def _repr_html_(self) -> str:
        return _render("summary.html", self, rows=8)

    def save(self, path: str | Path) -> None:
        """Write `to_json` to a `path` that ends in `.json`, or `to_html` to one in `.html`."""
        ending = Path(path).suffix.lower()
        require_choice("report format", ending, [".html", ".htm", ".json"])
        with whole_file(path) as draft:
            draft.write_text(self.to_json() if ending == ".json" else self.to_html(), "utf-8")


def _render(template: str, report: Report, rows: int, **more: Any) -> str:
    """HTML that lists at most `rows` faults or, if there are none, the three largest gaps."""
    shown = report.findings[:3] if report.faults.empty else varied(report.faults, rows)
    pictures = []
    if not report.faults.empty or (report.blind_spots["gap"] > 0).any():
        from .pictures import fault_pictures

        pictures = fault_pictures(report, report.sets)
    metrics = {
        name: glossary.METRICS[name].format(channel=report.metrics.channel)
        for name in report.metrics
        if not name.endswith("_floor")
    }
    said = [
        "floor adjusted p",
        report.headline,
        report.distance_line,
        report.subject,
        *report.notes,
        *shown["description"],
    ]
    context = {"report": report, "shown": list(shown.itertuples()), "rows": rows}
    context |= {
        "pictures": pictures,
        "metrics": metrics,
        "values": _as_text(report.metrics),
        "words": glossary.words_in(" ".join(said)),
    }
    return TEMPLATES.get_template(template).render(context | more)


def _as_text(metrics: Scores) -> dict[str, str]:
    """Rounding error is shown as 0. Some metrics are in the data's units, which may be tiny."""
    negligible = ROUNDING_ERROR * min(metrics["within_sd_floor"], 1)
    shown = {name: 0 if abs(value) < negligible else value for name, value in metrics.items()}
    return {name: f"{value:.3g}".replace("nan", "–") for name, value in shown.items()}
