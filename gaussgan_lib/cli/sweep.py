"""`gaussgan sweep`. The engine is imported only once the command runs."""

import argparse
import os
from dataclasses import replace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", help="a plan, such as papermill_runs/smoke.yml")
    parser.add_argument("--dry-run", action="store_true", help="list the runs and do nothing")
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME=VALUE[,VALUE]",
        help="run part of the grid, such as location=plymouth; may be repeated",
    )
    parser.add_argument("--out", metavar="FOLDER", help="default: the plan's path less its .yml")
    table = parser.add_mutually_exclusive_group()
    table.add_argument(
        "--table", metavar="CSV", help="a table of your own, which takes no published run"
    )
    table.add_argument("--publish", action="store_true", help="renew the plan's published table")
    parser.add_argument(
        "--device", help="cpu, cuda or cuda:1; default: the GPUs that torch can use"
    )
    parser.add_argument("--workers", type=int, help="default: one a GPU, else one a core")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="use a running dask scheduler")
    where.add_argument("--slurm", action="store_true", help="start the workers as SLURM jobs")


def run(args: argparse.Namespace) -> int:
    from ..experiments.leaderboard_run import LEADERBOARD
    from ..experiments.model_run import MODELS
    from ..reproduction.motion import MOTION
    from ..reproduction.weather import WEATHER
    from ..sweep.engine import Sweep
    from ..sweep.plan import read_plan

    plan = read_plan(args.plan).only(args.only)
    plan = plan.changed(
        out=args.out,
        table=args.table,
        workers=args.workers,
        scheduler=args.scheduler,
        device=args.device or plan.device or os.environ.get("GAUSSGAN_DEVICE") or None,
    )
    if args.table:
        plan = replace(plan, published=None)
    sweep = Sweep(plan, (MODELS, WEATHER, MOTION, LEADERBOARD), not args.dry_run, args.publish)
    if args.dry_run:
        sweep.list_runs()
        return 0
    return 1 if sweep.run(args.slurm) else 0
