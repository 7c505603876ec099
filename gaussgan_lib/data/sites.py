"""The weather sites that have a name."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import index
from typing import Any

from ..errors import InputError, require_choice


@dataclass(frozen=True)
class Site:
    latitude: float
    longitude: float
    years: tuple[int, int]
    # The source of the copy behind this project's results, and the checksum and size of its text,
    # as the last eight bytes of a gzip file give them.
    copy_source: str = ""
    copy_checksum: str = ""


PAPER_YEARS = (2010, 2024)
PAPER_CITIES = {
    "ankara": Site(39.75, 32.75, PAPER_YEARS),
    "bergen": Site(60.5, 5.25, PAPER_YEARS),
    "dubai": Site(25.25, 55.25, PAPER_YEARS),
    "lhasa": Site(29.75, 91.0, PAPER_YEARS),
    "yakutsk": Site(62.0, 129.75, PAPER_YEARS),
}
STAND_INS = {
    "plymouth": Site(50.408, -4.185, (1994, 2023), "ERA5", "516adc280706ed00"),
    "campinas": Site(-22.9, -47.1, (2016, 2025), "ERA5-Land", "203c32d48dc34f00"),
    "yorkton": Site(51.27, -102.47, (1994, 2004), "ECCC station 3062", "6ffd63c077365200"),
    "phoenix": Site(33.448, -112.074, (2020, 2024), "NASA POWER", "b04da387d85d2600"),
    "denver": Site(39.739, -104.99, (2020, 2024), "NASA POWER", "cce16ed5355c2600"),
}
SITES = PAPER_CITIES | STAND_INS


def as_point(place: Any) -> tuple[float, float] | None:
    """(latitude, longitude in -180..180) from a pair or "LAT,LON"; None for anything else."""
    try:
        latitude, longitude = map(float, place.split(",") if isinstance(place, str) else place)
    except (TypeError, ValueError):
        return None
    if not (abs(latitude) <= 90 and -180 <= longitude <= 360):
        raise InputError(
            f"{place!r} is not on Earth: give latitude (-90 to 90), then longitude (-180 to 360)."
        )
    return latitude, longitude if longitude < 180 else longitude - 360


def find_site(place: Any) -> tuple[str, Site]:
    """The name under which a named site or a pair of coordinates is stored, and the site."""
    if point := as_point(place):
        north, east = (round(degrees, 3) for degrees in point)
        name = f"{abs(north):g}{'NS'[north < 0]}_{abs(east):g}{'EW'[east < 0]}"
        return name, Site(north, east, PAPER_YEARS)
    name = str(place).strip().lower()
    require_choice("site", name, SITES)
    return name, SITES[name]


def as_years(years: Any) -> tuple[int, int] | None:
    """(first, last), both included, from a pair or a single year."""
    if years is None:
        return None
    try:
        first, last = map(index, years if isinstance(years, Iterable) else (years, years))
        if 1700 <= first <= last <= 2250:
            return first, last
    except (TypeError, ValueError):
        pass
    raise InputError(f"years must be (first, last), such as (2010, 2024), not {years!r}.")
