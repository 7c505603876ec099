"""Every step of a user's work, timed in a script, in a notebook and on the command line.

    python benchmarks/interfaces.py [--years 1.5 15 150] [--profile smoke] [--out CSV]

The data is a simulated hourly table of six meters, on which no model or test was tuned. Each
interface starts in a new process, so the first step that needs a library pays for importing it.
Fitting and drawing take most of the time, and are the same code in a script and a notebook. So the
notebook repeats them at the first size only, and at the others it judges the script's samples.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import nbformat
import numpy as np
import pandas as pd
from scipy.signal import lfilter

from gaussgan_lib.sweep.kernel import Kernels

SAMPLES_A_YEAR = 5000 / 15
# A step's last line is what a notebook shows. Steps named in brackets are not reported.
READING = {
    "Read CSV": "import gaussgan_lib as gg\nrecord = gg.read('real.csv')",
    "Split": "data = gg.split(record)\ndata",
}
MODELLING = {
    "Fit `statd2gan`": "gan = gg.fit('statd2gan', data.train, progress=False)",
    "Sample `statd2gan`": "gan.sample(COUNT).shape",
    "Fit `flow`": "flow = gg.fit('flow', data.train, progress=False)",
    "Sample `flow`": "other = flow.sample(COUNT)",
    "Fit `autoregressive`": "model = gg.fit('autoregressive', data.train, progress=False)",
    "Sample `autoregressive`": "fake = model.sample(COUNT)",
    "Simulate as many years": "years = model.simulate(*record.time.values[[0, -1]])",
    "Write them as CSV": "gg.write(years, 'simulated.csv', like=data)",
    "Standard scores": "gg.standard_scores(data.train[:, :24], fake[:, :24], repeats=1)",
}
KEEPING = {"(keep)": "fake.to_netcdf('fake.nc')\nother.to_netcdf('other.nc')"}
LOADING = {
    "(load)": "import xarray as xr\nfake, other = map(xr.load_dataarray, ['fake.nc', 'other.nc'])"
}
JUDGING = {
    "Evaluate": "report = gg.evaluate(data, fake)\nreport",
    "Make the HTML report": "page = report.to_html()",
    "Compare two sets": "gg.compare(data, {'autoregressive': fake, 'flow': other})",
    "Usefulness": "gg.usefulness(data, fake)",
    "(encoder)": "encoder = gg.fit('gaussian_gan', data.train, profile='smoke', progress=False)",
    "Build a widget": "panel = gg.widgets.break_the_data(data, encoder)\npanel",
    "Move its slider": "panel.controls['strength'].index = 1",
}
COMMANDS = {
    "`gaussgan --help`": "--help",
    "`gaussgan generate`": "generate real.csv --out years.csv --seed 1",
    "`gaussgan evaluate`": "evaluate real.csv years.csv",
    "`gaussgan evaluate --html`": "evaluate real.csv years.csv --html report.html",
    "`gaussgan evaluate`, of two sets": "evaluate real.csv years.csv simulated.csv",
    "`gaussgan leaderboard`": "leaderboard",
}
SCRIPT = """
import json, sys, time
seconds, names = {}, {}
for step, code in json.load(sys.stdin).items():
    started = time.perf_counter()
    exec(code, names)
    seconds[step] = time.perf_counter() - started
json.dump(seconds, open('seconds.json', 'w'))
"""


def write_meters(path: Path, years: float) -> None:
    rng = np.random.default_rng(0)
    time = pd.date_range("1900-01-01", periods=round(8766 * years), freq="h", name="time")
    hours = np.arange(len(time))[:, None]
    cycles = sum(np.sin(2 * np.pi * hours / period + rng.random(6)) for period in (24, 168, 8766))
    noise = lfilter([1], [1, -0.9], rng.standard_t(6, (len(time), 6)) @ rng.random((6, 6)), axis=0)
    load = 100 * np.exp(0.2 * cycles + 0.05 * noise)
    pd.DataFrame(load.round(2), time, [f"meter {n} (kW)" for n in range(6)]).to_csv(path)


def run(command: list[str], folder: Path, text: str = "") -> tuple[float, float]:
    """The wall seconds and peak GiB of a command, which may end with a verdict's status."""
    started = perf_counter()
    process = subprocess.Popen(
        command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL
    )
    with process.stdin as stdin:
        stdin.write(text.encode())
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ((0, 1, 3) if "evaluate" in command else (0,)):
        raise subprocess.CalledProcessError(process.returncode, command)
    # A child inherits this process's peak, so only a higher one is its own.
    is_own = usage.ru_maxrss > resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return perf_counter() - started, usage.ru_maxrss / 2**20 if is_own else np.nan


def with_start_up(seconds: dict[str, float], whole: float) -> list[dict]:
    seconds = seconds | {"Start and stop": whole - sum(seconds.values())}
    return [{"step": step, "seconds": spent} for step, spent in seconds.items()]


def in_a_script(steps: dict[str, str], folder: Path) -> list[dict]:
    whole, peak = run([sys.executable, "-c", SCRIPT], folder, json.dumps(steps))
    seconds = json.loads((folder / "seconds.json").read_text())
    return [*with_start_up(seconds, whole), {"step": "All", "seconds": whole, "peak_gib": peak}]


def in_a_notebook(steps: dict[str, str], folder: Path) -> list[dict]:
    cells = [nbformat.v4.new_code_cell(code) for code in steps.values()]
    source, output = folder / "steps.ipynb", folder / "done.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells), source)
    threads = int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count())  # as many as the script has
    started = perf_counter()
    if problem := Kernels().execute(
        source, output, {}, cwd=folder, threads=threads, environment={}
    ):
        raise RuntimeError(problem)
    whole = perf_counter() - started
    spent = [cell.metadata.papermill.duration for cell in nbformat.read(output, 4).cells]
    return with_start_up(dict(zip(steps, spent, strict=True)), whole)


def on_the_command_line(folder: Path) -> list[dict]:
    rows = []
    for step, arguments in COMMANDS.items():
        seconds, peak = run([sys.executable, "-m", "gaussgan_lib.cli", *arguments.split()], folder)
        rows.append({"step": step, "seconds": seconds, "peak_gib": peak})
    return rows


def measure(years: float, with_notebook_models: bool) -> pd.DataFrame:
    count = str(round(SAMPLES_A_YEAR * years))
    modelling = {step: code.replace("COUNT", count) for step, code in MODELLING.items()}
    samples = modelling if with_notebook_models else LOADING
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_meters(folder / "real.csv", years)
        # The script comes first, since the others read files that it writes.
        found = {
            "script": in_a_script(READING | modelling | JUDGING | KEEPING, folder),
            "notebook": in_a_notebook(READING | samples | JUDGING, folder),
            "command": on_the_command_line(folder),
        }
    return pd.DataFrame(
        {"interface": interface, "years": years} | row
        for interface, rows in found.items()
        for row in rows
        if not row["step"].startswith("(")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--years", type=float, nargs="+", default=[1.5, 15, 150])
    parser.add_argument("--profile", default="laptop")
    parser.add_argument("--out", help="a CSV file to keep the figures in")
    args = parser.parse_args()
    os.environ["GAUSSGAN_PROFILE"] = args.profile
    table = pd.concat(measure(years, years == args.years[0]) for years in args.years).round(2)
    wide = table.pivot_table(["seconds", "peak_gib"], ["interface", "step"], "years", sort=False)
    print(wide.to_string(na_rep=""))
    if args.out:
        table.to_csv(args.out, index=False)


if __name__ == "__main__":
    main()
