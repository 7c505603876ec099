"""gaussgan generate REAL --out FILE"""

import logging
import sys
from argparse import ArgumentParser, Namespace

from . import inputs


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("real", metavar="REAL", help="a file, a folder or a quoted pattern")
    parser.add_argument(
        "--out", required=True, metavar="FILE", help="ending in .csv, .parquet, .nc or .npy"
    )
    parser.add_argument(
        "--model", default="autoregressive", help="a name or module:Class (default: %(default)s)"
    )
    parser.add_argument("--start", metavar="DATE", help="default: where the real record ends")
    parser.add_argument("--end", metavar="DATE", help="included; default: as long as the real one")
    parser.add_argument("--count", type=int, metavar="N", help="write N windows, not one series")
    parser.add_argument("--given", metavar="FILE", help="dated columns that are known in advance")
    parser.add_argument(
        "--no-verdict", dest="verdict", action="store_false", help="do not judge the output"
    )
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--profile", choices=["smoke", "laptop", "paper"], help="default: laptop")
    parser.add_argument("--device", help="cpu, cuda or cuda:1 (default: a GPU if one can be used)")
    inputs.add_arguments(parser)
    parser.epilog = "The model never sees the held-out part, by which its output is judged."


def run(args: Namespace) -> int:
    from ..generation import generate, log

    logging.basicConfig(format="%(message)s")
    log.setLevel(logging.INFO)
    samples = generate(**inputs.given(args), progress=sys.stderr.isatty())
    sequences = f"{len(samples):,} sequences of " if samples.ndim == 3 else ""
    print(f"Wrote {sequences}{samples.sizes['time']:,} steps from {args.model} to {args.out}")
    return 0
