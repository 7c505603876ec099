"""The largest inputs that are accepted. Each is checked before the memory is taken."""

from ..errors import InputError

MOST_BYTES = 2 * 10**9  # of one file, unpacked
MOST_VALUES = 250 * 10**6  # 2 GB as float64, in a record or in its windows
MOST_CHANNELS = 1000
# Two files that pack one value as int16 with different scales agree to this share of its range.
PACKING_ERROR = 1e-4


def require_size(steps: int, channels: int, advice: str = "Use a part of it.") -> None:
    if channels > MOST_CHANNELS:
        raise InputError(
            f"The data has {channels:,} channels; the limit is {MOST_CHANNELS:,}. "
            "Time must run down the rows; choose channels with columns= (--columns)."
        )
    if steps * channels > MOST_VALUES:
        raise InputError(
            f"That makes {steps * channels:,} values; the limit is {MOST_VALUES:,}. {advice}"
        )
