"""The main job, behind `make run`: execute notebooks 01 to 05 in order."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import monotonic
from typing import Any
from urllib.parse import quote

import nbformat
from tqdm import tqdm

from ..data.motion import motion
from ..data.store import data_folder
from ..data.weather import weather
from ..errors import InputError
from ..experiments.folders import folder, project_folder
from ..models.base import require_seed
from ..models.registry import PROFILE_NAMES, resolve_profile
from ..reproduction.ablation import arm_names
from ..sweep.kernel import Kernels
from ..sweep.notebook import notebook_parameters
from . import BAD_INPUT, INTERRUPTED

LESSONS = "0[1-5]_*.ipynb"
RELATIVE_LINK = re.compile(r"\]\((?!\w+:|#|/)")


def run_lessons(notebooks: Path, out: Path, chosen: dict[str, Any]) -> bool:
    """Give each lesson those of `chosen` that it has, and stop at the first that fails."""
    lessons = {path: notebook_parameters(path) for path in sorted(notebooks.glob(LESSONS))}
    if not lessons:
        raise InputError(f"There are no lessons in {notebooks}. Run this in a gaussgan checkout.")
    if out.resolve() == notebooks.resolve():
        raise InputError(f"The executed copies would replace the lessons in {notebooks}.")
    for lesson in lessons:  # an earlier run's copy must not pass for this one's
        (out / lesson.name).unlink(missing_ok=True)
    chosen = chosen | {"results": str(out)}
    for number, (lesson, known) in enumerate(lessons.items(), start=1):
        print(f"[{number}/{len(lessons)}] {lesson.name}", flush=True)
        started = monotonic()
        problem = _execute(
            lesson,
            out / lesson.name,
            {name: value for name, value in chosen.items() if name in known},
            cwd=notebooks,
            threads=1,  # as in a sweep, so that both give the same numbers
            environment={"GAUSSGAN_DATA": str(data_folder().absolute())},
            progress_bar={"desc": "", "leave": False, "disable": None},
        )
        _keep_links(out / lesson.name, notebooks)
        if problem:
            print(f"{lesson.name} FAILED: {problem}\nSee {out / lesson.name}", file=sys.stderr)
            return False
        print(f"      done in {tqdm.format_interval(monotonic() - started)}", flush=True)
    print(f"Executed notebooks, models, tables and figures: {out}")
    return True


def _keep_links(copy: Path, home: Path) -> None:
    """Lead the relative links of an executed copy to where those of its original lead."""
    way_home = quote(Path(os.path.relpath(home, copy.parent)).as_posix())
    notebook = nbformat.read(copy, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = RELATIVE_LINK.sub(f"]({way_home}/", cell.source)
        for output in cell.get("outputs", []):
            if text := output.get("data", {}).get("text/markdown"):
                output.data["text/markdown"] = RELATIVE_LINK.sub(f"]({way_home}/", text)
    nbformat.write(notebook, copy)


def _execute(*arguments: Any, **options: Any) -> str | None:
    """In a thread, since in the main one nbclient answers Ctrl-C by killing the kernel unsaved."""
    kernels = Kernels()
    with ThreadPoolExecutor() as pool:
        try:
            return pool.submit(kernels.execute, *arguments, **options).result()
        except KeyboardInterrupt:
            kernels.interrupt()
            raise


def checked_choices(args: argparse.Namespace) -> dict[str, Any]:
    """Refuse a wrong name and fetch the data now, not minutes into the run."""
    chosen = {name: value for name, value in vars(args).items() if value not in (None, "")}
    chosen["profile"] = resolve_profile(args.profile)
    require_seed(chosen.get("seed", 0))
    if "arms" in chosen:
        arm_names(chosen["arms"])
    for name in chosen.keys() & {"location", "source"}:
        # Kernels start in another folder.
        if (file := Path(chosen[name]).expanduser()).is_file():
            chosen[name] = str(file.absolute())
    print("Profile:", chosen["profile"])
    print("Weather:", weather(chosen.get("location")), flush=True)
    recordings = motion(**{name: chosen[name] for name in chosen.keys() & {"source", "activity"}})
    print("Motion: ", recordings, flush=True)
    return chosen | {"activity": recordings.train.attrs["activity"]}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.lessons", description=__doc__)
    parser.add_argument("--location", help="a weather site, LAT,LON or a file")
    parser.add_argument("--source", help="motionsense, unimib, simulated or an archive")
    parser.add_argument("--activity", help="such as Jogging or Running")
    parser.add_argument("--profile", help=", ".join(PROFILE_NAMES))
    parser.add_argument("--seed", type=int)
    parser.add_argument("--arms", nargs="+", metavar="ARM")
    try:
        chosen = checked_choices(parser.parse_args(argv))
        return 0 if run_lessons(project_folder() / "notebooks", folder(), chosen) else 1
    except InputError as error:
        print("gaussgan:", error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("Interrupted. The same command continues from the saved models.", file=sys.stderr)
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
