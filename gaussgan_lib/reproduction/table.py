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
SHRINK_TO_FIT = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
ABSENT = "–"


@dataclass(frozen=True)
class Table:
    """A table that prints, and shows itself in a notebook.

    Attributes:
        numbers: A tidy DataFrame, unrounded.
        text: A DataFrame of the cells as they are shown.
    """

    title: str
    caption: str
    source: str
    numbers: pd.DataFrame
    text: pd.DataFrame

    @property
    def legend(self) -> str:
        """The caption, with the data's source."""
        absent = " These results hold none of the runs that it needs." * self.text.empty
        return f"{self.caption}{absent} Data: {self.source}."

    def to_latex(self) -> str:
        """A `table` environment; it needs the booktabs and graphicx packages."""
        lines = [r"\begin{table}", rf"\caption{{{_latex(self.legend)}}}"]
        if not self.text.empty:
            cells = self.text.map(_latex).rename(columns=_latex)
            tabular = cells.to_latex(index=False, escape=False, column_format="l" * cells.shape[1])
            lines += [SHRINK_TO_FIT + "{%", tabular.rstrip() + "}"]
        return "\n".join([*lines, r"\end{table}", ""])

    def _repr_html_(self) -> str:
        # JupyterLab would typeset whatever stands between two dollar signs.
        body = "" if self.text.empty else self.text.to_html(index=False, border=0)
        legend = f"<p><b>{escape(self.title)}.</b> {escape(self.legend)}</p>"
        return f'<div class="tex2jax_ignore mathjax_ignore">{legend}{body}</div>'

    def lines(self) -> list[str]:
        """The heading and the rows as plain text, in columns."""
        if self.text.empty:
            return []
        rows = [list(self.text.columns), *self.text.to_numpy().tolist()]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["   ".join(map(str.ljust, row, widths)) for row in rows]

    def __repr__(self) -> str:
        return "\n".join([f"{self.title}. {self.legend}", *self.lines()])


def _latex(text: object) -> str:
    return str(text).translate(LATEX)


def number(value: float, form: str = ".3f") -> str:
    """`z` drops the minus of a value that rounds to zero."""
    return ABSENT if pd.isna(value) else format(value, form.replace(".", "z."))


def p_value(value: float) -> str:
    return "<0.0001" if value < 1e-4 else number(value, ".4f")
