"""The `gaussgan` command. Each subcommand imports the library only once it runs."""

import argparse
import atexit
import gc
import os
import sys
import traceback
import warnings
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError, TrainingDiverged
from . import claims, download, evaluate, generate, leaderboard, sweep

COMMANDS = {
    "evaluate": (evaluate, "judge synthetic data against real data"),
    "generate": (generate, "fit a model to a file and write synthetic data in the same form"),
    "download": (download, "fetch weather sites, motion archives and benchmark data"),
    "sweep": (sweep, "run a notebook for every location, seed and arm of a plan"),
    "leaderboard": (leaderboard, "show the leaderboard, with your own runs on it"),
    "claims": (claims, "say which of the papers' claims a sweep's table bears out"),
}
# 1 and 3 are verdicts, so no failure may end with them.
BAD_INPUT, CRASHED, INTERRUPTED, PIPE_CLOSED = 2, 4, 130, 141


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gaussgan", description="Generate multivariate time series, and judge them."
    )
    parser.add_argument("--version", action="version", version=f"gaussgan {__version__}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = build_parser().parse_args(argv)
        if argv is None and args.run in (evaluate.run, generate.run):
            _hurry()
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: print(message, file=sys.stderr)
            status = args.run(args)
        _flush()
        return status
    except BrokenPipeError:
        _flush()
        return PIPE_CLOSED
    except InputError as error:
        return _fail(error, BAD_INPUT)
    except TrainingDiverged as error:
        return _fail(error, CRASHED)
    except MemoryError:
        return _fail("Out of memory. Use less data, or a larger --stride.", CRASHED)
    except KeyboardInterrupt:
        return _fail("Interrupted.", INTERRUPTED)
    except Exception:
        traceback.print_exc()
        return CRASHED


def _hurry() -> None:
    """Save a third of a short command's time. Only for a process that is the command's own."""
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    atexit.register(gc.freeze)  # nor is there a need to collect on the way out
    sys.modules.setdefault("dask", None)  # type: ignore[arg-type]  # xarray would load it unasked


def _flush() -> None:
    """If the reader has gone, as `head` does, Python would complain of the rest on its way out."""
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: object, status: int) -> int:
    print("gaussgan:", *str(message).split(), file=sys.stderr)
    return status
