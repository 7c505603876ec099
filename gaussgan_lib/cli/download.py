"""gaussgan download NAME..."""

from argparse import ArgumentParser, Namespace

from .inputs import commas


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "names",
        nargs="+",
        metavar="NAME",
        help="a site such as bergen, LAT,LON (after -- if it is negative), unimib, motionsense, "
        "stocks, etth1 or energy",
    )
    parser.add_argument("--years", nargs=2, type=int, metavar=("FIRST", "LAST"))
    parser.add_argument(
        "--extra", default=[], metavar="A,B", type=commas, help="such as precipitation,radiation"
    )
    parser.add_argument(
        "--provider",
        choices=["cds", "open-meteo"],
        help="where ERA5 comes from (default: cds if a key is set up, else open-meteo)",
    )


def run(args: Namespace) -> int:
    from ..data.download import download

    for name in args.names:
        path = download(name, args.years, args.provider, args.extra)
        print(f"{name}: {path or 'needs no download'}")
    return 0
