"""A long synthetic record against the real one: what no single window can show."""

import xarray as xr

from ...series import Schema
from ..finding import BlindSpot, Finding
from ..groups import Real
from ..placement import Tape
from ..residuals import Scale
from .calendar import Calendar
from .days import Days, Steps
from .joins import Joins
from .wording import SHARES as CALENDAR_SHARES
from .wording import Wording
from .years import trend, yearly

# Of the false alarms that these tests get. The calendar divides its own share further.
SHARES = {"calendar": 0.75, "joins": 0.05, "years": 0.1, "trend": 0.1}
SEASON = SHARES["calendar"] * CALENDAR_SHARES["season"]


class Dated:
    """`like` is real data, whose time zone both records are read in."""

    def __init__(self, real: Real, scale: Scale, schema: Schema, like: xr.DataArray) -> None:
        assert real.tape
        self._scale, self._schema, self._like = scale, schema, like
        steps, group = Steps.of(real.tape, scale, like), real.group[real.tape.window]
        self._joins, self._calendar = Joins(steps, group, schema), None
        if steps.time is not None and schema.step_seconds:
            self._days = Days(steps, schema.step_seconds)
            self._calendar = Calendar.of(self._days, group, scale)

    def __call__(self, tape: Tape) -> tuple[list[Finding], list[BlindSpot]]:
        steps = Steps.of(tape, self._scale, self._like)
        found, hidden = {"joins": self._joins(steps)}, []
        if self._calendar and steps.time is not None and self._schema.step_seconds:
            days = Days(steps, self._schema.step_seconds)
            if len(periods := days.periods(self._calendar.periods.unit)):
                real, words = self._calendar.periods, (self._scale, self._schema)
                tests, wording = self._calendar(periods), Wording(real, periods, *words)
                found["calendar"], hidden = (
                    [*wording.findings(tests)],
                    [*wording.blind_spots(tests)],
                )
                found["years"] = yearly(self._days, days, self._calendar.steady, *words)
                found["trend"], unsure = trend(real, periods, *words)
                hidden += unsure
        adjusted = [it.over(SHARES[name]) for name, some in found.items() for it in some]
        return adjusted, hidden
