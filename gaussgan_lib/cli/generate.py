"""gaussgan generate REAL --out FILE"""

import sys
from argparse import ArgumentParser, Namespace

from ..errors import InputError
from . import inputs


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("real", metavar="REAL", help="a file, a folder or a quoted pattern")
    parser.add_argument(
        "--out", required=True, metavar="FILE", help="ending in .csv, .parquet, .nc or .npy"
    )
    parser.add_argument("--model", default="autoregressive", help="default: %(default)s")
    parser.add_argument("--start", metavar="DATE", help="default: where the real record ends")
    parser.add_argument("--end", metavar="DATE", help="included; default: as long as the real one")
    parser.add_argument("--count", type=int, metavar="N", help="write N windows, not one series")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument("--profile", choices=["smoke", "laptop", "paper"], help="default: laptop")
    inputs.add_arguments(parser)
    parser.epilog = "The model never sees the held-out part, by which `evaluate` judges its output."


def run(args: Namespace) -> int:
    from ..data.generated import restored, unwrapped
    from ..data.pairing import as_weather_if_it_is
    from ..data.read import read
    from ..data.split import split
    from ..data.write import write, writer_for
    from ..models.registry import fit, model_class
    from ..series import step_of
    from .period import period, simulate_at

    writer_for(args.out)
    inputs.require_new(args.out, args.real)
    inputs.require_apart(args.out, args.real)
    if not hasattr(model_class(args.model), "sample"):
        raise InputError(f"{args.model} judges sequences and draws none. Choose another --model.")
    can_simulate = hasattr(model_class(args.model), "simulate")
    real = as_weather_if_it_is(read(args.real, **inputs.reading_options(args)), args.weather)
    data = split(unwrapped(real), args.length, args.stride)
    is_dated = "start" in data.train.coords
    _require_one_plan(args, can_simulate, is_dated)
    wants_series = args.start or args.end or (args.count is None and real.ndim == 2)
    stamps = None
    if wants_series and can_simulate and is_dated:
        stamps = period(real, step_of(data.train) or 0, args.start, args.end)

    print(data, file=sys.stderr)
    is_watched = sys.stderr.isatty()
    model = fit(args.model, data.train, seed=args.seed, profile=args.profile, progress=is_watched)
    if stamps is None:
        samples = model.sample(args.count or len(data.train) + len(data.test), seed=args.seed)
        what = f"{len(samples):,} sequences of {samples.sizes['time']} steps"
    else:
        samples = simulate_at(model, stamps, args.seed)
        what = f"{len(samples):,} steps"
    path = write(restored(samples, real), args.out, like=real)
    print(f"Wrote {what} from {args.model} to {path}")
    return 0


def _require_one_plan(args: Namespace, can_simulate: bool, is_dated: bool) -> None:
    if args.count is not None and args.count < 1:
        raise InputError(f"--count must be at least 1, not {args.count}.")
    if not (args.start or args.end):
        return
    if args.count is not None:
        raise InputError("Give either --start and --end for one series, or --count for windows.")
    if not is_dated:
        raise InputError(
            f"{args.real} has no dates, so --start and --end cannot apply. Use --count."
        )
    if not can_simulate:
        raise InputError(f"{args.model} draws separate windows. Use --count, or another --model.")
