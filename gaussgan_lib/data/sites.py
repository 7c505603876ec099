"""The weather sites that have a name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Site:
    latitude: float
    longitude: float
    years: tuple[int, int]
    provider: str = "ERA5"


PAPER_CITIES = {
    "ankara": Site(39.75, 32.75, (2010, 2024)),
    "bergen": Site(60.5, 5.25, (2010, 2024)),
    "dubai": Site(25.25, 55.25, (2010, 2024)),
    "lhasa": Site(29.75, 91.0, (2010, 2024)),
    "yakutsk": Site(62.0, 129.75, (2010, 2024)),
}
STAND_INS = {
    "plymouth": Site(50.408, -4.185, (1994, 2023)),
    "campinas": Site(-22.9, -47.1, (2016, 2025), "ERA5-Land"),
    "yorkton": Site(51.27, -102.47, (1994, 2004), "ECCC station 3062"),
    "phoenix": Site(33.448, -112.074, (2020, 2024), "NASA POWER"),
    "denver": Site(39.739, -104.99, (2020, 2024), "NASA POWER"),
}
SITES = PAPER_CITIES | STAND_INS
