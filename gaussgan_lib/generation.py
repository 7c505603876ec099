"""From a user's data to synthetic data in the same form."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .data.angles import unwrapped, wrapped
from .data.destinations import require_apart, require_new
from .data.layout import local_time
from .data.pairing import read_real
from .data.period import period
from .data.read import read
from .data.split import Split, split
from .data.steps import is_dated, sparse_channels
from .data.weather_columns import own_columns
from .data.windows import lengths_of
from .data.write import write, writer_for
from .errors import InputError, require_whole
from .models.registry import fit, model_class
from .report import evaluate
from .series import channels_of, columns_of, has_starts, step_of, to_seconds, units_by_channel

log = logging.getLogger(__name__)


def generate(
    real: Any,
    out: str | Path | None = None,
    *,
    model: str | type = "autoregressive",
    start: Any = None,
    end: Any = None,
    count: int | None = None,
    given: Any = None,
    seed: int = 0,
    profile: str | None = None,
    device: str | None = None,
    progress: bool = True,
    verdict: bool = True,
    length: int | None = None,
    stride: int | None = None,
    weather: bool | None = False,
    extra: Sequence[str] = (),
    **options: Any,
) -> xr.DataArray:
    """Fit a model to the training part of some data, and draw synthetic data in its columns.

    This is `gaussgan generate`. The model learns nothing from the held-out part.

    Args:
        real: Anything that `gg.read` takes, with its `options`.
        out: A file to write, in the form of the real one, which is never overwritten.
        model: As `gg.fit` takes it, like `seed`, `profile`, `device` and `progress`.
        start, end: Of the series, both included, on the data's own clock; `"2039"` as an end is
            all of that year. By default it follows the real record, and is as long.
        count: Draw this many separate windows, not one series.
        given: A dated file or table of columns that are known in advance, such as holidays or a
            temperature scenario. The series follows them, and by default spans their dates.
        verdict: Whether to judge the output as `gg.evaluate` does, and print the result. It comes
            last, and changes nothing.
        length, stride: Of the windows, as in `gg.split`.
        weather: Model the eleven weather channels, and leave out the columns that are neither
            theirs nor named in `extra`.

    Returns:
        One dated (time, channel) series, if the data is one and the model can `simulate`.
        Otherwise (sequence, time, channel) windows, by default as many as the real data has.
        Sequences of unequal length give such sequences, with NaN after the shorter ones.
    """
    if out is not None:
        writer_for(out)
        require_new(out, real)
        require_apart(out, real)
        if given is not None:
            require_new(out, given)
    if isinstance(real, Split):
        raise InputError("gg.generate takes the whole data. For a Split, use gg.fit(name, .train).")
    kind = model_class(model)
    if not hasattr(kind, "sample"):
        raise InputError(f"{kind.name} judges sequences and draws none. Choose another --model.")
    can_simulate = hasattr(kind, "simulate")  # those models also know angles
    own, modelled = read_real(real, weather, extra, **options)
    if given is not None and not (kind.takes_given and can_simulate):
        raise InputError(f"{kind.name} cannot follow --given columns; autoregressive can.")
    data = _split(
        modelled if can_simulate else unwrapped(modelled), length, stride, kind.takes_whole
    )
    step = step_of(data.train) if has_starts(data.train) else None
    if given is not None:
        given, start, end = _known_in_advance(given, modelled, start, end, options)
    known = [] if given is None else channels_of(given)
    _require_one_plan(start or end, count, kind.name, can_simulate, has_dates=bool(step))
    wants_series = start or end or (count is None and own.ndim == 2)
    stamps = period(own, step, start, end) if wants_series and can_simulate and step else None

    log.info(data)
    fitted = fit(
        model,
        data.train,
        seed=seed,
        profile=profile,
        device=device,
        progress=progress,
        given=known or None,
        whole=modelled,
    )
    if stamps is not None:
        follows = start is None and own.ndim == 2 and fitted.wanders
        samples = _simulated_at(fitted, stamps, seed, given, modelled if follows else None)
    elif kind.takes_whole and not length and own.ndim == 3 and np.ptp(lengths_of(own)):
        samples = fitted.sample_whole(count or len(own), seed=seed)
    else:
        samples, starts = fitted.sample_with_starts(count or len(data.train) + len(data.test), seed)
        if starts is not None and step and own.ndim == 2:
            samples = _dated(samples, starts, data.train, step)
    samples = samples if can_simulate else wrapped(samples, modelled)
    if weather:
        samples = own_columns(samples, units_by_channel(own), modelled.attrs.get("pressure_level"))
    samples = _as_recorded(samples, own)
    if out is not None:
        write(samples, out, like=own)
    if verdict:
        print(_judged(own, samples, known, data, weather, extra))
    return samples


def _split(real: xr.DataArray, length: Any, stride: Any, takes_gaps: bool) -> Split:
    """A model that learns from the record itself needs no window to be free of gaps."""
    if not (takes_gaps and sparse_channels(real)):
        return split(real, length, stride)
    with suppress(InputError):  # sequences are held out as `evaluate` will, wherever it can
        if real.ndim == 3:
            return split(real, length, stride)
    rows = real.values.reshape(-1, real.sizes["channel"])
    filled = pd.DataFrame(rows).ffill().bfill().to_numpy(copy=True)
    filled[np.isnan(rows).all(axis=1)] = np.nan
    return split(real.copy(data=filled.reshape(real.shape)), length, stride)


def _known_in_advance(
    given: Any, real: xr.DataArray, start: Any, end: Any, options: dict[str, Any]
) -> tuple[xr.DataArray, Any, Any]:
    """The table, and the start and the end that it implies where none is given."""
    forms = {name: options.get(name) for name in ("dayfirst", "decimal", "encoding", "timezone")}
    table = read(given, like=real, **forms)
    if table.ndim != 2 or not is_dated(table):
        raise InputError("--given must be one table with dates.")
    if not set(channels_of(table)) < set(channels_of(real)):
        raise InputError(
            f"--given must hold some of the columns {channels_of(real)}, not {channels_of(table)}."
        )
    times = pd.DatetimeIndex(local_time(table, table["time"].values))
    if (times == times.normalize()).all():
        table = table.assign_coords(time=times)
        return table, start or f"{times[0]:%Y-%m-%d}", end or f"{times[-1]:%Y-%m-%d}"
    first, last = (f"{stamp.isoformat()}Z" for stamp in table.indexes["time"][[0, -1]])
    return table, start or first, end or last


def _dated(
    samples: xr.DataArray, seconds: np.ndarray, train: xr.DataArray, step: float
) -> xr.DataArray:
    """Each window gets the start of the real one for whose season, day and hour it was drawn."""
    real = np.sort(train["start"].values)
    # Models take equal steps, which calendar months are not.
    nearest = np.searchsorted(to_seconds(real, step), seconds - step / 2)
    return samples.assign_coords(start=("sequence", real[nearest.clip(max=len(real) - 1)]))


def _judged(
    real: xr.DataArray,
    samples: xr.DataArray,
    known: list[str],
    data: Split,
    weather: Any,
    extra: Any,
) -> str:
    """The `known` columns are the user's, and would count as copies where they are real."""
    length = data.train.sizes["time"]
    real, samples = (it.drop_sel(channel=known, errors="ignore") for it in (real, samples))
    try:
        report = evaluate(
            real, samples, length=length, stride=data.stride, weather=weather, extra=extra
        )
    except Exception as error:  # the output is written, and stands whatever happens here
        return f"The output could not be judged: {str(error) or type(error).__name__}"
    if known:
        return f"{report}\nThe given columns were not judged: {', '.join(known)}."
    return str(report)


def _require_one_plan(
    dates: Any, count: Any, name: str, can_simulate: bool, has_dates: bool
) -> None:
    if count is not None:
        require_whole("--count", count)
    if dates and count is not None:
        raise InputError("Give either --start and --end for one series, or --count for windows.")
    if dates and not has_dates:
        raise InputError("The data has no dates, so --start and --end cannot apply. Use --count.")
    if dates and not can_simulate:
        raise InputError(f"{name} draws separate windows. Use --count, or another --model.")


def _simulated_at(
    model: Any, stamps: np.ndarray, seed: int, given: Any, history: Any
) -> xr.DataArray:
    """Models take equal steps, so calendar months are simulated at their mean length."""
    first = pd.Timestamp(stamps[0])
    if given is not None:
        return model.simulate(first, pd.Timestamp(stamps[-1]), seed=seed, given=given)
    last = first + (len(stamps) + 1) * pd.Timedelta(seconds=model.schema.step_seconds)
    series = model.simulate(first, last, seed=seed, history=history)
    return series[: len(stamps)].assign_coords(time=stamps)


def _as_recorded(samples: xr.DataArray, real: xr.DataArray) -> xr.DataArray:
    """Whatever the model: counts stay whole, orders hold, and `gg.write` finds the file's form."""
    real, values = real.sel(channel=samples["channel"].values), samples.values
    rows = real.values.reshape(-1, real.sizes["channel"])
    whole = ~(np.rint(rows) != rows).any(axis=0, where=~np.isnan(rows))
    values[..., whole] = np.rint(values[..., whole])
    for order in columns_of(real).orders:
        order.cap(values, tolerant=False)
    return samples.assign_attrs({name: it for name, it in real.attrs.items() if name == "layout"})
