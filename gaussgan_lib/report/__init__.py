"""The verdict with the papers' metrics and plots, for notebooks, JSON and the browser."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from ..data.pairing import windows_like
from ..data.read import read
from ..data.split import Split, split
from ..errors import require_choice
from ..evaluation.judge import Judge, Verdict
from ..evaluation.sensitivity import smallest_caught
from ..files import whole_file
from ..metrics.scores import score
from ..series import Schema, source_of
from ..stats.normality import FEWEST_CODES, s_scores

FORMAT = 1
MOST_PLOTTED = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Report(Verdict):
    """What `evaluate` returns. `findings` has a row for every test, worst first."""

    metrics: dict[str, float]
    sensitivity: pd.DataFrame | None
    count: int
    judge: Judge
    plotted: xr.DataArray
    codes: dict[str, xr.DataArray]

    @property
    def source(self) -> str:
        return self.judge.data.source

    @property
    def subject(self) -> str:
        return f"{self.count:,} samples ({source_of(self.plotted)}) against {self.judge.data}"

    def __repr__(self) -> str:
        lines = [super().__repr__(), self.subject]
        if self.sensitivity is not None:
            caught = self.sensitivity["strength"].map("{:g}".format).replace("nan", "none")
            lines.append("Smallest strength caught: " + ", ".join(caught.index + " " + caught))
        return "\n".join(lines)

    def to_json(self) -> str:
        """Strict JSON, in which a metric that does not apply is null."""
        content = {
            "format": FORMAT,
            "source": self.source,
            "synthetic_source": source_of(self.plotted),
            "samples": self.count,
            "verdict": self.verdict,
            "p_value": self.p_value,
            "notes": self.notes,
            "metrics": {k: None if pd.isna(v) else v for k, v in self.metrics.items()},
            "findings": self.findings.to_dict("records"),
        }
        if self.sensitivity is not None:
            table = self.sensitivity.reset_index()
            content["sensitivity"] = json.loads(table.to_json(orient="records"))
        return json.dumps(content, indent=1, allow_nan=False)

    def to_html(self) -> str:
        """One page that needs no other file, with the plots of both papers."""
        from .page import page  # matplotlib takes as long to load as a verdict does to reach

        return page(self)

    def _repr_html_(self) -> str:
        from .page import summary

        return summary(self)

    def save(self, path: str | Path) -> None:
        """Write `to_json` or `to_html`, as the name ends."""
        ending = Path(path).suffix.lower()
        require_choice("report format", ending, [".html", ".htm", ".json"])
        with whole_file(path) as draft:
            draft.write_text(self.to_json() if ending == ".json" else self.to_html(), "utf-8")


def evaluate(
    data: Any, synthetic: Any, *, sensitivity: bool = False, gaussian_gan: Any = None
) -> Report:
    """Is `synthetic` farther from the real `data` than fresh real data would be, and where?

    Args:
        data: A `Split`, or anything that `split` takes.
        synthetic: (sequence, time, channel) in the real data's units, or a long record or
            file, which is cut as the real data was.
        sensitivity: Also find the faintest defects that would have been caught.
        gaussian_gan: A fitted encoder. Its scores and plots are added; the verdict stays the same.
    """
    data = data if isinstance(data, Split) else split(data)
    if _is_uncut(synthetic, data):
        synthetic = windows_like(read(synthetic, like=data.train), data)
    samples = Schema.of(data.train).match(synthetic)
    with ThreadPoolExecutor(1) as second_core:  # both halves are mostly NumPy, which lets it run
        scoring = second_core.submit(score, data, samples)
        judge = Judge(data)
        verdict, metrics, codes = judge(samples), scoring.result(), {}
    plotted = samples[:: -(-len(samples) // MOST_PLOTTED)].copy()
    # S falls as codes grow in number, so both sets are scored on equally many.
    count = min(len(plotted), len(data.test))
    if gaussian_gan is not None and count >= FEWEST_CODES:
        for name, sequences, suffix in (
            ("held-out", data.test, "_floor"),
            ("synthetic", plotted, ""),
        ):
            rows = [index * len(sequences) // count for index in range(count)]
            codes[name] = gaussian_gan.transform(sequences[rows])
            metrics |= {key + suffix: value for key, value in s_scores(codes[name]).items()}
    return Report(
        **vars(verdict),
        metrics=metrics,
        sensitivity=smallest_caught(judge) if sensitivity else None,
        count=len(samples),
        judge=judge,
        plotted=plotted,
        codes=codes,
    )


def _is_uncut(synthetic: Any, data: Split) -> bool:
    """Files, records and labelled sequences that are longer than the real windows."""
    if isinstance(synthetic, pd.DataFrame):
        return synthetic.index.nlevels == 1
    if isinstance(synthetic, xr.DataArray) and "time" in synthetic.dims:
        return synthetic.ndim < 3 or synthetic.sizes["time"] > data.train.sizes["time"]
    first = synthetic[0] if isinstance(synthetic, list | tuple) and synthetic else synthetic
    return isinstance(first, str | Path | xr.Dataset) or getattr(synthetic, "ndim", 3) < 3
