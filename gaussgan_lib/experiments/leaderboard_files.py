"""Copies of the leaderboard's plan and lesson, for those who have no checkout."""

from pathlib import Path

from ..errors import InputError
from ..files import whole_file
from .folders import shipped_runs


def leaderboard_plan(path: str | Path) -> Path:
    """Write a copy of the leaderboard's plan, whose last lines list the models. Add yours there."""
    return _copy(shipped_runs() / "leaderboard.yml", Path(path))


def leaderboard_lesson(path: str | Path) -> Path:
    """Write a copy of the lesson on adding a model, which needs no checkout."""
    lesson = shipped_runs().with_name("notebooks") / "08_rank_your_model.ipynb"
    return _copy(lesson, Path(path))


def _copy(shipped: Path, path: Path) -> Path:
    path = path.expanduser()
    if path.exists():
        raise InputError(f"{path} exists already. Name another file for the copy.")
    with whole_file(path) as draft:
        draft.write_bytes(shipped.read_bytes())
    return path
