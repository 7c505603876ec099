"""One table, as numbers and as text for a page."""

from dataclasses import dataclass
from html import escape

import pandas as pd

LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    # After a row's closing \\, these would be read as its options.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " "}
    | {"±": r"$\pm$"}
)
ABSENT = "–"


@dataclass(frozen=True)
class Table:
    """`numbers` is tidy and unrounded; `text` is laid out as in the paper."""

    title: str
    caption: str
    source: str
    numbers: pd.DataFrame
    text: pd.DataFrame

    @property
    def legend(self) -> str:
        absent = " These results hold none of the runs that it needs." * self.text.empty
        return f"{self.caption}{absent} Data: {self.source}."

    def to_latex(self) -> str:
        """A `table` environment; it needs the booktabs and adjustbox packages."""
        cells = self.text.map(_latex).rename(columns=_latex)
        body = (
            "" if cells.empty else cells.to_latex(index=False, column_format="l" * cells.shape[1])
        )
        return (
            f"\\begin{{table}}\n\\caption{{{_latex(self.legend)}}}\n"
            f"\\begin{{adjustbox}}{{max width=\\linewidth}}\n{body}"
            "\\end{adjustbox}\n\\end{table}\n"
        )

    def _repr_html_(self) -> str:
        # JupyterLab would typeset whatever stands between two dollar signs.
        body = "" if self.text.empty else self.text.to_html(index=False, border=0)
        legend = f"<p><b>{escape(self.title)}.</b> {escape(self.legend)}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{legend}{body}</div>'

    def __repr__(self) -> str:
        body = "" if self.text.empty else f"\n{self.text.to_string(index=False)}"
        return f"{self.title}. {self.legend}{body}"


def _latex(text: object) -> str:
    return str(text).translate(LATEX)


def number(value: float, form: str = ".3f") -> str:
    return ABSENT if pd.isna(value) else format(value, form)


def p_value(value: float) -> str:
    return "<0.0001" if value < 1e-4 else number(value, ".4f")
