"""gaussgan evaluate REAL SYNTHETIC [SYNTHETIC ...]"""

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from typing import Any

from ..errors import InputError
from . import inputs

EXIT_STATUS = {"consistent": 0, "different": 1, "copied": 1, "inconclusive": 3}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("real", metavar="REAL", help="a file, a folder or a quoted pattern")
    parser.add_argument(
        "synthetic",
        metavar="SYNTHETIC",
        nargs="+",
        help="one record, or many sequences; several such sets are ranked",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--html", metavar="FILE", help="also write one set's report as a page")
    inputs.add_arguments(parser)
    parser.epilog = (
        "Exit status: 0 consistent, 1 different or copied, 2 bad input, 3 inconclusive, 4 a crash. "
        "Of several sets, the verdict on the first in the ranking counts."
    )


def run(args: Namespace) -> int:
    options = inputs.given(args)
    real, sets, as_json = (options.pop(name) for name in ("real", "synthetic", "json"))
    text, verdict = (_report if len(sets) == 1 else _ranking)(real, sets, as_json, options)
    with suppress(BrokenPipeError):  # the verdict stands, though `head` has seen enough
        print(text)
    return EXIT_STATUS[verdict]


def _report(real: str, sets: list[str], as_json: bool, options: dict[str, Any]) -> tuple[str, str]:
    from ..report import evaluate

    report = evaluate(real, *sets, **options)
    return report.to_json() if as_json else str(report), report.verdict


def _ranking(real: str, sets: list[str], as_json: bool, options: dict[str, Any]) -> tuple[str, str]:
    from ..evaluation.ranking import compare
    from ..report.ranking import ranking_json, ranking_text

    if "html" in options:
        raise InputError("--html writes the report on one synthetic set. Name only that one.")
    table = compare(real, {name: name for name in sets}, **options)
    return (ranking_json if as_json else ranking_text)(table), table["verdict"].iloc[0]
