"""gaussgan evaluate REAL SYNTHETIC"""

from argparse import ArgumentParser, Namespace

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
    from ..data.pairing import pair
    from ..data.read import read
    from ..files import whole_file
    from ..report import evaluate

    if args.html:
        inputs.require_new(args.html, args.real, args.synthetic)
    options = inputs.reading_options(args)
    real = read(inputs.real_files(args.real, args.synthetic), **options)
    synthetic = read(args.synthetic, **options, like=real)
    report = evaluate(*pair(real, synthetic, args.length, args.stride, args.weather))
    if args.html:
        with whole_file(args.html) as draft:
            draft.write_text(report.to_html(), encoding="utf-8")
    print(report.to_json() if args.json else report)
    return EXIT_STATUS[report.verdict]
