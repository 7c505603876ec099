"""The leaderboard: our runs, a user's, and the figures that papers give."""

from pathlib import Path

import pandas as pd

from ..data.benchmark import BENCHMARKS
from ..errors import InputError
from ..experiments.folders import shipped_table
from ..experiments.leaderboard_run import LEADERBOARD
from ..experiments.table import read_runs
from ..reproduction.results import require_columns
from ..standard import SCORES
from ..stats.paired import with_hash
from .generators import counted

PAPERS = Path(__file__).with_name("board_papers.csv")
NUMBERS = [*SCORES, "distance", "seconds"]
WORDS = ["profile", "verdict", "settings_key", "key"]
FLOORS = {f"{name}_floor": name for name in SCORES}
COLUMNS = ["origin", "runs", *SCORES, "distance", "verdicts", "seconds"]


def leaderboard(*results: str | Path) -> pd.DataFrame:
    """The leaderboard, with your own runs on it if you name their folders or tables.

    Each data set has the floor of real data, then the models, nearest first and any that copy
    last, and then the papers' figures. Those are second-hand, and come from other code. Sines
    is simulated.

    Returns:
        A frame indexed by `data` and `model`, with means over the seeds. `origin` is `"floor"`,
        `"gaussgan"`, `"yours"` or `"papers, second-hand"`. The four scores are those of
        `gg.standard_scores`, for a fit to all the data. `distance` and `verdicts` are those of
        `gg.evaluate`, for a fit to the training part. `seconds` is the CPU time to fit and draw.
    """
    ours = leaderboard_runs(shipped_table("leaderboard")).assign(origin="gaussgan")
    yours = [_told_from(ours, leaderboard_runs(one)) for one in results]
    runs = pd.concat([ours, *yours], ignore_index=True).drop_duplicates("key")
    runs = _versions_apart(runs.rename(columns={"location": "data"}))
    floors = runs.groupby("data", as_index=False)[list(FLOORS)].first().rename(columns=FLOORS)
    papers = pd.read_csv(PAPERS, comment="#").assign(origin="papers, second-hand")
    board = pd.concat([floors.assign(model="real data", origin="floor"), _ranked(runs), papers])
    order = list(dict.fromkeys([*BENCHMARKS, *board["data"]]))
    board = board.sort_values("data", key=lambda names: names.map(order.index), kind="stable")
    return board.set_index(["data", "model"])[COLUMNS].astype({"runs": "Int64"})


def leaderboard_runs(results: str | Path) -> pd.DataFrame:
    runs = read_runs(results, [*LEADERBOARD.row_labels, "context_fid", *WORDS])
    if runs.empty:
        raise InputError(f"There are no runs of the leaderboard in {results}.")
    require_columns(runs, LEADERBOARD.row_labels, [*NUMBERS, *FLOORS])
    return runs


def _told_from(ours: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """A user's runs are never averaged with ours, nor with those of another profile."""
    names = runs["arm"].mask(runs["arm"].isin(ours["arm"]), runs["arm"] + " (yours)")
    names = names.where(runs["profile"] == "laptop", names + " (" + runs["profile"] + ")")
    return runs.assign(arm=names, origin="yours")


def _versions_apart(runs: pd.DataFrame) -> pd.DataFrame:
    """A user's model gets a line for each state of its code and settings, never their mean."""
    versions = runs.groupby(["data", "arm"])["settings_key"].transform("nunique")
    hashed = list(map(with_hash, runs["arm"], runs["settings_key"]))
    return runs.assign(arm=runs["arm"].mask((versions > 1) & (runs["origin"] == "yours"), hashed))


def _ranked(runs: pd.DataFrame) -> pd.DataFrame:
    lines = runs.rename(columns={"arm": "model"}).groupby(["data", "model"], as_index=False)
    table = lines.agg(
        origin=("origin", "first"),
        runs=("seed", "size"),
        verdicts=("verdict", counted),
        copies=("verdict", lambda verdicts: (verdicts == "copied").any()),
        **{name: (name, "mean") for name in NUMBERS},
    )
    return table.sort_values(["copies", "distance"], kind="stable")


def as_text(board: pd.DataFrame) -> pd.DataFrame:
    forms = dict.fromkeys(SCORES, "{:.3f}") | {"distance": "{:.2f}"}
    forms |= dict.fromkeys(["runs", "seconds"], "{:.0f}")
    text = {name: board[name].map(form.format, na_action="ignore") for name, form in forms.items()}
    return board.assign(**text).astype(object).fillna("")
