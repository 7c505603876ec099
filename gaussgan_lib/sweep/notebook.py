"""What a notebook says, without running it."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat

from ..errors import InputError, require_choice
from ..files import checkout
from ..source_code import imports_of


def find_notebook(name: Path, home: Path) -> Path:
    """A file beside the plan, or a shipped notebook by its bare name."""
    file = (home / name.expanduser()).resolve()
    if name.suffix or file.is_file():
        return file
    root = checkout()
    shipped = root / "notebooks" / "sweep" if root else Path(__file__).with_name("notebooks")
    require_choice(
        "shipped notebook", str(name), sorted(one.stem for one in shipped.glob("*.ipynb"))
    )
    return shipped / f"{name}.ipynb"


def code_cells(notebook: Path) -> list[Any]:
    try:
        cells = nbformat.read(notebook, as_version=4).cells
    except OSError as error:
        raise InputError(f"Cannot read the notebook {notebook}: {error.strerror}.") from error
    except (AttributeError, ValueError, nbformat.ValidationError) as error:
        raise InputError(f"{notebook} is not a Jupyter notebook.") from error
    return [cell for cell in cells if cell.cell_type == "code"]


def notebook_imports(notebook: Path) -> list[str]:
    from IPython.core.inputtransformer2 import TransformerManager

    names: list[str] = []
    for cell in code_cells(notebook):
        with suppress(SyntaxError):  # the run will say so
            names += imports_of(ast.parse(TransformerManager().transform_cell(cell.source)))
    return names


def notebook_parameters(notebook: Path) -> dict[str, Any]:
    """The names and values in the cell tagged `parameters`."""
    tagged = [
        cell for cell in code_cells(notebook) if "parameters" in cell.metadata.get("tags", [])
    ]
    if not tagged:
        raise InputError(f"{notebook.name} has no cell tagged `parameters`.")
    try:
        lines: list[Any] = ast.parse(tagged[0].source).body
        names = [getattr(line, "target", None) or line.targets[0] for line in lines]
        return {n.id: ast.literal_eval(line.value) for n, line in zip(names, lines, strict=True)}
    except (AttributeError, SyntaxError, ValueError) as error:
        raise InputError(
            f"The parameters cell of {notebook.name} may only give plain values to names."
        ) from error
