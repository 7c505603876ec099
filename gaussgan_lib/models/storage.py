"""The model file: an npz archive of plain arrays, with a JSON header and a format version."""

import json
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from .. import __version__
from ..errors import InputError
from ..files import whole_file
from .migration import from_format_1

FORMAT_VERSION = 2


def to_json(value: Any, **options: Any) -> str:
    def plain(part: Any) -> Any:
        if not isinstance(part, np.generic | np.ndarray):
            raise InputError(
                f"Only numbers, text and lists of them can be kept, not a {type(part).__name__}."
            )
        return part.tolist()

    return json.dumps(value, default=plain, **options)


def write_model(path: str | Path, header: dict[str, Any], state: dict[str, Any]) -> None:
    header = {"format_version": FORMAT_VERSION, "written_by": __version__, **header}
    text = to_json(header)
    with whole_file(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, header=np.array(text), **state)


def read_model(path: str | Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The header and the arrays. The archive's checksums expose a damaged file."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no model file at {path}.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            state = dict(archive)
        header = json.loads(state.pop("header").item())
        version = int(header["format_version"])
        if version == 1:
            from_format_1(header, state)
    except (BadZipFile, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError) as error:
        raise damaged(path) from error
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has model format {version}, but this gaussgan reads up to {FORMAT_VERSION}. "
            "Upgrade gaussgan."
        )
    return header, state


def damaged(path: str | Path) -> InputError:
    return InputError(f"{path} is damaged or is not a gaussgan model. Copy or fit it again.")
