"""`gaussgan sweep`. The engine is imported only once the command runs."""

import argparse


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
    parser.add_argument("--table", metavar="CSV", help="default: the plan's, else in the folder")
    parser.add_argument("--workers", type=int, help="default: one a GPU, else one a core")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="use a running dask scheduler")
    where.add_argument("--slurm", action="store_true", help="start the workers as SLURM jobs")


def run(args: argparse.Namespace) -> int:
    from ..sweep.engine import list_runs, sweep
    from ..sweep.plan import read_plan

    plan = read_plan(args.plan).changed(
        out=args.out, table=args.table, workers=args.workers, scheduler=args.scheduler
    )
    if args.dry_run:
        list_runs(plan.only(args.only))
        return 0
    return 1 if sweep(plan.only(args.only), slurm=args.slurm) else 0
