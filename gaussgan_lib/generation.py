"""From a user's data to synthetic data in the same form."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .data.angles import unwrapped, wrapped
from .data.destinations import require_apart, require_new
from .data.pairing import read_real
from .data.period import period
from .data.split import Split, split
from .data.weather_columns import own_columns
from .data.write import write, writer_for
from .errors import InputError
from .models.registry import fit, model_class
from .series import columns_of, has_starts, step_of, units_by_channel

log = logging.getLogger(__name__)


def generate(
    real: Any,
    out: str | Path | None = None,
    *,
    model: str | type = "autoregressive",
    start: Any = None,
    end: Any = None,
    count: int | None = None,
    seed: int = 0,
    profile: str | None = None,
    device: str | None = None,
    progress: bool = True,
    length: int | None = None,
    stride: int | None = None,
    weather: bool | None = False,
    extra: Sequence[str] = (),
    **options: Any,
) -> xr.DataArray:
    """Fit a model to the training part of some data, and draw synthetic data in its columns.

    This is `gaussgan generate`. The model never sees the held-out part.

    Args:
        real: Anything that `gg.read` takes, with its `options`.
        out: A file to write, in the form of the real one, which is never overwritten.
        model: As `gg.fit` takes it, like `seed`, `profile`, `device` and `progress`.
        start, end: Of the series, both included, on the data's own clock; `"2039"` as an end is
            all of that year. By default it follows the real record, and is as long.
        count: Draw this many separate windows, not one series.
        length, stride: Of the windows, as in `gg.split`.
        weather: Model the eleven weather channels, and leave out the columns that are neither
            theirs nor named in `extra`.

    Returns:
        One dated (time, channel) series, if the data is one and the model can `simulate`.
        Otherwise (sequence, time, channel) windows, by default as many as the real data has.
    """
    if out is not None:
        writer_for(out)
        require_new(out, real)
        require_apart(out, real)
    if isinstance(real, Split):
        raise InputError("gg.generate takes the whole data. For a Split, use gg.fit(name, .train).")
    kind = model_class(model)
    if not hasattr(kind, "sample"):
        raise InputError(f"{kind.name} judges sequences and draws none. Choose another --model.")
    can_simulate = hasattr(kind, "simulate")  # those models also know angles
    own, modelled = read_real(real, weather, extra, **options)
    data = split(modelled if can_simulate else unwrapped(modelled), length, stride)
    step = step_of(data.train) if has_starts(data.train) else None
    _require_one_plan(start or end, count, kind.name, can_simulate, is_dated=bool(step))
    wants_series = start or end or (count is None and own.ndim == 2)
    stamps = period(own, step, start, end) if wants_series and can_simulate and step else None

    log.info(data)
    fitted = fit(model, data.train, seed=seed, profile=profile, device=device, progress=progress)
    if stamps is None:
        samples = fitted.sample(count or len(data.train) + len(data.test), seed=seed)
    else:
        samples = _simulated_at(fitted, stamps, seed)
    samples = samples if can_simulate else wrapped(samples, modelled)
    if weather:
        samples = own_columns(samples, units_by_channel(own), modelled.attrs.get("pressure_level"))
    samples = _as_recorded(samples, own)
    if out is not None:
        write(samples, out, like=own)
    return samples


def _require_one_plan(
    dates: Any, count: Any, name: str, can_simulate: bool, is_dated: bool
) -> None:
    if count is not None and not (isinstance(count, int | np.integer) and count >= 1):
        raise InputError(f"--count must be a whole number of at least 1, not {count!r}.")
    if dates and count is not None:
        raise InputError("Give either --start and --end for one series, or --count for windows.")
    if dates and not is_dated:
        raise InputError("The data has no dates, so --start and --end cannot apply. Use --count.")
    if dates and not can_simulate:
        raise InputError(f"{name} draws separate windows. Use --count, or another --model.")


def _simulated_at(model: Any, stamps: np.ndarray, seed: int) -> xr.DataArray:
    """Models take equal steps, so calendar months are simulated at their mean length."""
    first = pd.Timestamp(stamps[0])
    last = first + (len(stamps) + 1) * pd.Timedelta(seconds=model.schema.step_seconds)
    return model.simulate(first, last, seed=seed)[: len(stamps)].assign_coords(time=stamps)


def _as_recorded(samples: xr.DataArray, real: xr.DataArray) -> xr.DataArray:
    """Whatever the model: counts stay whole, orders hold, and `gg.write` finds the file's form."""
    real, values = real.sel(channel=samples["channel"].values), samples.values
    rows = real.values.reshape(-1, real.sizes["channel"])
    whole = ~(np.rint(rows) != rows).any(axis=0, where=~np.isnan(rows))
    values[..., whole] = np.rint(values[..., whole])
    for order in columns_of(real).orders:
        order.cap(values, tolerant=False)
    return samples.assign_attrs({name: it for name, it in real.attrs.items() if name == "layout"})
