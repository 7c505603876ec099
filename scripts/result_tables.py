"""The manual's tables of results, from the committed sweeps and benchmark figures."""

from functools import cache
from pathlib import Path

import pandas as pd

import gaussgan_lib as gg
from gaussgan_lib.papers.arms import ARMS
from gaussgan_lib.reproduction.claims.claim import OUTCOMES, span
from gaussgan_lib.reproduction.claims.gaussian_gans import passes
from gaussgan_lib.reproduction.results import PAPER_ARMS, checked, final_rows
from gaussgan_lib.reproduction.table import p_value
from gaussgan_lib.stats.paired import contrasts
from gaussgan_lib.tables.board import as_text, leaderboard_runs
from gaussgan_lib.tables.generators import counted

ROOT = Path(__file__).parents[1]
GENERATORS = {"full_model": "statd2gan"} | {name: name for name in gg.runs.BASELINES}
PAPERS = {"weather": "StatD2GAN", "motion": "Gaussian GANs"}
HEADS = {"ks": "KS", "kendall_mae": "Kendall MAE", "acf_mae": "ACF MAE"}
HEADS |= {"between_sd": "Between SD (K)", "step_diff": "Hourly change (K)"}
DIFFUSION_TS_ON_SINES = {"discriminative": 0.008, "context_fid": 0.008, "correlational": 0.017}
results = cache(gg.tables.committed_results)


def markdown(table: pd.DataFrame) -> str:
    """The index becomes the first columns."""
    table = table.reset_index()
    rows = [table.columns, ["---"] * table.shape[1], *table.fillna("").itertuples(index=False)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


@cache
def _claims(experiment: str) -> pd.DataFrame:
    return gg.tables.claims(results(experiment), results(experiment, True)).text.set_index("Claim")


def _stage(stage: str) -> pd.DataFrame:
    rows = checked(results("weather"))
    return rows[rows["stage"] == stage]


def _code(table: pd.DataFrame, heading: str) -> pd.DataFrame:
    return table.rename("`{}`".format).rename_axis(heading)


def outcomes() -> str:
    counts = {paper: _claims(name)["Outcome"].value_counts() for name, paper in PAPERS.items()}
    table = pd.DataFrame(counts).reindex(OUTCOMES).fillna(0).astype(int)
    return markdown(table.rename(str.capitalize).T.rename_axis("Paper"))


def claims(experiment: str) -> str:
    table = _claims(experiment)
    return markdown(table.assign(Outcome=table["Outcome"].map("**{}**".format)))


def ablations() -> str:
    rows = _stage("calibrated")
    theirs = contrasts(gg.tables.published_runs(), "kendall_mae")
    ours = contrasts(rows[rows["arm"].isin(ARMS)], "kendall_mae")
    table = {
        "Published median": theirs["median_diff"].map("{:+z.3f}".format),
        "Published p": theirs["p_holm"].map(p_value),
        "Our median": ours["median_diff"].map("{:+z.3f}".format),
        "Our p": ours["p_holm"].map(p_value),
        "Ours before Holm": ours["p_wilcoxon"].map(p_value),
        "Our 95% interval over sites": ours.apply(
            lambda test: f"{test.ci_low:+z.3f} to {test.ci_high:+z.3f}", axis=1
        ),
    }
    return markdown(_code(pd.DataFrame(table).reindex(list(ARMS)[1:]), "Arm"))


def ks_ratios() -> str:
    table = {}
    for stage in ("raw", "calibrated"):
        rows = _stage(stage)
        means = rows.groupby(["arm", "location"])[["ks", "ks_floor"]].mean()
        ratios = (means["ks"] / means["ks_floor"]).groupby("arm")
        table[f"KS ÷ floor, {stage}"] = ratios.agg(span, ".2f")
    arms = ["full_model", "rcgan", "timegan", "block_bootstrap"]
    return markdown(_code(pd.DataFrame(table).loc[arms].rename(GENERATORS), "Model"))


def generators() -> str:
    rows = final_rows(checked(results("weather")))
    rows = rows[rows["arm"].isin(GENERATORS)]
    means = rows.groupby("arm", sort=False).mean(numeric_only=True).rename(GENERATORS)
    table = _code(means[list(HEADS)], "Model")
    table.loc["Real data"] = rows[[f"{name}_floor" for name in HEADS]].mean().to_numpy()
    return markdown(table.map("{:.3f}".format).rename(columns=HEADS))


def verdicts() -> str:
    rows = final_rows(checked(results("weather")))
    rows = rows.assign(Model=rows["arm"].map(lambda arm: f"`{arm}`"))
    rows.loc[rows["arm"].isin(ARMS), "Model"] = "`statd2gan`, all nine arms"
    cells = rows.groupby(["Model", "location"], sort=False)["verdict"].agg(counted)
    table = cells.unstack().reindex(rows["Model"].unique()).rename(columns=str.capitalize)
    table["Median distance"] = rows.groupby("Model")["distance"].median().map("{:.1f}".format)
    return markdown(table)


def full_size_baselines() -> str:
    """Beside the means of the small models at the same site."""
    full, small = (final_rows(results("weather", size)) for size in (True, False))
    small = small[small["location"].isin(full["location"]) & small["arm"].isin(full["arm"])]
    rows = {}
    for arm, runs in small.groupby("arm"):
        for _, run in full[full["arm"] == arm].iterrows():
            rows[f"`{arm}`, full size, seed {run['seed']}"] = run[list(HEADS)]
        rows[f"`{arm}`, small, {len(runs)} seeds"] = runs[list(HEADS)].mean()
    rows["Real data"] = full[[f"{name}_floor" for name in HEADS]].mean().set_axis(list(HEADS))
    table = pd.DataFrame(rows).T.map("{:.3f}".format).rename(columns=HEADS)
    return markdown(table.rename_axis("Model"))


def full_size_codes() -> str:
    rows = results("motion", True)
    cells = _code_cells(rows) + rows["code_sd"].map(", SD {:.2f}".format)
    table = rows.assign(cell=cells).pivot(index="series", columns="network", values="cell")
    coverage = rows.groupby("series")["pca_coverage"].first().map("{:.2f}".format)
    table = table.rename(columns=lambda network: f"{network.capitalize()} encoder")
    table = table.assign(**{"PCA coverage": coverage}).reindex(rows["series"].unique())
    return markdown(table.rename(str.capitalize).rename_axis("Series"))


def _code_cells(rows: pd.DataFrame) -> pd.Series:
    scores = rows["S2"].map("{:.3f}".format) + rows["S3"].map(", {:.2f}".format)
    return scores + passes(rows).map({True: "", False: " ✗"})


def motion_runs() -> str:
    rows = results("motion").query("network == 'trained'")
    rows = rows.assign(cell=_code_cells(rows))
    run = ["source", "training_windows", "codes", "seed"]
    shown = ["training", "held-out", "synthetic", "white noise"]
    table = rows.pivot(index=run, columns="series", values="cell")[shown]
    synthetic = rows.query("series == 'synthetic'").set_index(run)
    table["PCA coverage"] = synthetic["pca_coverage"].map("{:.2f}".format)
    table["Verdict"] = synthetic["verdict"]
    table = table.rename(columns={name: name.capitalize() for name in shown})
    return markdown(table.rename_axis(["Data", "Windows", "Codes", "Seed"]))


def run_times() -> str:
    rows = _stage("raw")
    motion = results("motion").drop_duplicates("key").query("dataset == 'motionsense'")
    groups = {
        "`statd2gan`, nine arms": rows[rows["arm"].isin(ARMS)],
        **{f"`{arm}`": rows[rows["arm"] == arm] for arm in gg.runs.BASELINES},
        "All of the StatD2GAN paper's runs": rows[rows["arm"].isin(PAPER_ARMS)],
        "`gaussian_gan` and `tts_gan` on MotionSense": motion,
    }
    table = pd.DataFrame(
        {name: runs["seconds"].agg(["count", "median", "max"]) for name, runs in groups.items()}
    )
    table = table.T.round().astype(int).set_axis(["Runs", "Median (s)", "Slowest (s)"], axis=1)
    return markdown(table.rename_axis("Model"))


def interfaces(*shown: str) -> str:
    """Seconds by step and size; with two interfaces, as "first / second"."""
    rows = pd.read_csv(ROOT / "benchmarks" / "interfaces.csv").query("interface in @shown")
    seconds = rows["seconds"].map(lambda value: f"{value:.{1 if value >= 1 else 2}f}")
    memory = rows["peak_gib"].map(" ({:.1f} GiB)".format, na_action="ignore").fillna("")
    cells = (seconds + memory).groupby([rows["step"], rows["years"]]).agg(" / ".join).unstack()
    table = cells.reindex(rows["step"].unique()).rename(columns="{:g} years".format)
    return markdown(table.rename_axis("Seconds"))


def leaderboard(data: str) -> str:
    board = gg.leaderboard().loc[data]
    table = as_text(board).drop(columns="origin")
    for model, runs in _board_runs().query("location == @data").groupby("arm"):
        for score in ("discriminative", "context_fid"):
            table.loc[model, score] += f" ±{(runs[f'{score}_high'] - runs[score]).mean():.3f}"
    ours = board.index[board["origin"] == "gaussgan"]
    table = table.rename({"real data": "Real data"} | {model: f"`{model}`" for model in ours})
    return markdown(table.rename(columns=_heading).rename_axis("Model"))


def _board_runs() -> pd.DataFrame:
    return leaderboard_runs(ROOT / "papermill_runs" / "results" / "leaderboard.csv")


def _heading(column: str) -> str:
    return "Context-FID" if column == "context_fid" else column.capitalize()


def floors_against_published() -> str:
    board = gg.leaderboard()
    floors, real = (
        board.xs(name, level="model") for name in ("real data", "Real data (published)")
    )
    rows = {(data, "predictive"): value for data, value in real["predictive"].items()}
    rows |= {("sines", score): value for score, value in DIFFUSION_TS_ON_SINES.items()}
    table = pd.DataFrame({"Published": rows, "Our floor": {at: floors.loc[at] for at in rows}})
    gap = (table["Our floor"] - table["Published"]).map("{:+z.4f}".format)
    table = table.map("{:.4f}".format).assign(Published=table["Published"], Gap=gap)
    table = table.rename("`{}`".format, level=0).rename(_heading, level=1)
    return markdown(table.rename_axis(["Data", "Score"]))
