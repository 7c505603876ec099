"""gaussgan evaluate REAL SYNTHETIC"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress

from . import inputs

EXIT_STATUS = {"consistent": 0, "different": 1, "copied": 1, "inconclusive": 3}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("real", metavar="REAL", help="a file, a folder or a quoted pattern")
    parser.add_argument("synthetic", metavar="SYNTHETIC", help="one record, or many sequences")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument("--html", metavar="FILE", help="also write the report as one page")
    inputs.add_arguments(parser)
    parser.epilog = (
        "Exit status: 0 consistent, 1 different or copied, 2 bad input, 3 inconclusive, 4 a crash."
    )


def run(args: Namespace) -> int:
    from ..report import evaluate

    options = inputs.given(args)
    as_json = options.pop("json", False)
    report = evaluate(options.pop("real"), **options)
    with suppress(BrokenPipeError):  # the verdict stands, though `head` has seen enough
        print(report.to_json() if as_json else report)
    return EXIT_STATUS[report.verdict]
