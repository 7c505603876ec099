"""`gaussgan claims`: which of the papers' claims a sweep bears out."""

import argparse
from textwrap import fill

from ..errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tables", nargs="+", metavar="CSV", help="a weather or motion sweep's table"
    )


def run(args: argparse.Namespace) -> int:
    from ..experiments.table import read_table
    from ..reproduction.claims import claims

    judged = []
    for path in args.tables:
        results = read_table(path)
        try:
            judged.append(claims(results))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    for table in judged:
        print(fill(table.legend, 100), end="\n\n")
        for row in table.text.to_dict("records"):
            print(f"{row.pop('Outcome').upper()}: {row.pop('Claim')}")
            for head, text in row.items():
                print(fill(f"  {head:<11}{text}", 100, subsequent_indent=" " * 13))
        print()
    return 0
