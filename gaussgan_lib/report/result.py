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
from ..evaluation.judge import Judge, Verdict
from ..files import whole_file
from ..series import source_of

FORMAT = 1
MOST_PLOTTED = 1000  # sequences of each set
# Jinja escapes everything, so users' names stay text.
TEMPLATES = Environment(loader=PackageLoader(__package__, "."), autoescape=True, trim_blocks=True)


@dataclass(frozen=True, eq=False, repr=False)
class Report(Verdict):
    """What `evaluate` returns. It prints its verdict and worst findings, in a notebook as a table.

    Attributes:
        verdict: `"consistent"`, `"different"`, `"copied"` or `"inconclusive"`.
        p_value: The smallest adjusted p of all findings, or 1 if nothing could be tested.
        findings: A DataFrame with a row for every test, worst first: `channel`, `aspect`, `size`
            (the gap over its floor), `p_adjusted`, `description` and `family`.
        notes: Sentences on a mismatch of scale, too little data, drift in the real data and the
            like.
        metrics: What `score` returns, and the S scores if a Gaussian GAN was given.
        sensitivity: If it was asked for, a DataFrame by defect: the smallest `strength` caught
            (NaN if none is), its `meaning`, and the top `finding` at that strength.
        count: The number of synthetic sequences.
        judge: Call it with other samples for a verdict without studying the real data again.
    """

    metrics: dict[str, float]
    sensitivity: pd.DataFrame | None
    count: int
    judge: Judge
    plotted: xr.DataArray
    codes: dict[str, xr.DataArray]

    @property
    def source(self) -> str:
        """The name of the real data."""
        return self.judge.data.source

    @property
    def subject(self) -> str:
        """One line on what was compared with what."""
        return f"{self.count:,} samples ({source_of(self.plotted)}) against {self.judge.data}"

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
            "synthetic_source": source_of(self.plotted),
            "samples": self.count,
            "verdict": self.verdict,
            "p_value": self.p_value,
            "notes": self.notes,
            "metrics": {k: v if isfinite(v) else None for k, v in self.metrics.items()},
            "findings": self.findings.to_dict("records"),
        }
        if self.sensitivity is not None:
            table = self.sensitivity.reset_index()
            content["sensitivity"] = json.loads(table.to_json(orient="records"))
        return json.dumps(content, indent=1, allow_nan=False)

    def to_html(self) -> str:
        """The report as one HTML page that needs no other file, with the plots of both papers."""
        from .page import page  # matplotlib takes as long to load as a verdict does to reach

        return page(self)

    def _repr_html_(self) -> str:
        return render("summary.html", self, rows=8)

    def save(self, path: str | Path) -> None:
        """Write `to_json` to a `path` that ends in `.json`, or `to_html` to one in `.html`."""
        ending = Path(path).suffix.lower()
        require_choice("report format", ending, [".html", ".htm", ".json"])
        with whole_file(path) as draft:
            draft.write_text(self.to_json() if ending == ".json" else self.to_html(), "utf-8")


def render(template: str, report: Report, rows: int, **more: Any) -> str:
    """HTML that lists at most `rows` faults or, if there are none, the three largest gaps."""
    shown = report.findings[:3] if report.faults.empty else varied(report.faults, rows)
    names = [name for name in report.metrics if not name.endswith("_floor")]
    context = {"report": report, "shown": list(shown.itertuples()), "names": names}
    return TEMPLATES.get_template(template).render(context | more)
