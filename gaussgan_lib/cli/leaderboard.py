"""gaussgan leaderboard [RESULTS...]"""

import shlex
from argparse import ArgumentParser, Namespace


def add_arguments(parser: ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument(
        "results", nargs="*", default=[], metavar="RESULTS", help="your sweep's folder or table"
    )
    what.add_argument("--plan", metavar="FILE", help="write a copy of the plan, to add a model to")
    what.add_argument("--lesson", metavar="FILE", help="write the notebook that walks through that")


def run(args: Namespace) -> int:
    from ..experiments.leaderboard_files import leaderboard_lesson, leaderboard_plan
    from ..tables.board import as_text, leaderboard

    if args.plan:
        path = shlex.quote(str(leaderboard_plan(args.plan)))
        print(f"Add your model to the end of {path}, then: gaussgan sweep {path}")
        return 0
    if args.lesson:
        print(f"Open it with: jupyter lab {shlex.quote(str(leaderboard_lesson(args.lesson)))}")
        return 0
    for data, lines in leaderboard(*args.results).groupby("data", sort=False):
        print(f"{data} (simulated)" if data.startswith("sines") else data)
        print(as_text(lines.loc[data]).rename_axis(None).to_string(), end="\n\n")
    return 0
