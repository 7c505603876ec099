"""What `compare` returns, as text and as JSON."""

import json

import pandas as pd

FORMAT = 1
LEGEND = """
distance: about 1 for fresh real data; low to high is its 95% interval. Copies come last.
p_worse: below 0.05, the set is farther off than the first. Judge one set alone for its faults."""


def ranking_text(table: pd.DataFrame) -> str:
    shown = table.assign(p_worse=table["p_worse"].map(_p_value)).rename_axis(None)
    return shown.to_string(float_format="{:.2f}".format, na_rep="–") + "\n" + LEGEND


def ranking_json(table: pd.DataFrame) -> str:
    """Strict JSON, in which a distance that could not be measured is null."""
    rows = table.astype(object).where(table.notna(), None).reset_index().to_dict("records")
    return json.dumps({"format": FORMAT, "ranking": rows}, indent=1, allow_nan=False)


def _p_value(p: float) -> str:
    return "<0.0001" if p < 1e-4 else "–" if pd.isna(p) else f"{p:.2g}"
