"""A user's plain class as a model: it needs no base class and no registration."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import make_dataclass
from typing import Any, ClassVar, Self

import numpy as np
import xarray as xr

from ..errors import InputError, require_choice
from ..series import to_numpy
from ..source_code import name_of
from .base import Arrays, Drawn, Generator, Seed, Training, prefixed, under

# Options of `gg.fit` that a class gets if its `__init__` or its `fit` names them.
OFFERED = ("seed", "profile", "device", "progress")


class PlainModel(Generator):
    """Holds an `instance` of the user's class, and adds labels, checks and the stages."""

    plain_class: ClassVar[type]
    fewest_sequences = 1
    instance: Any

    @classmethod
    def configure(cls, profile: str, **settings: Any) -> Any:
        """The arguments of `__init__`."""
        signature = inspect.signature(cls.plain_class)
        if not any(one.kind is one.VAR_KEYWORD for one in signature.parameters.values()):
            for name in settings:
                require_choice(f"{cls.name} setting", name, signature.parameters)
        try:
            signature.bind(**settings, **dict.fromkeys(signature.parameters.keys() & OFFERED))
        except TypeError as error:
            raise InputError(f"Cannot make a {cls.name}: {error}.") from error
        return cls.stored_config(cls.defaults(profile) | settings)

    @classmethod
    def defaults(cls, profile: str) -> dict[str, Any]:
        """Those that a file can hold."""
        return {
            name: parameter.default
            for name, parameter in inspect.signature(cls.plain_class).parameters.items()
            if name not in OFFERED and isinstance(parameter.default, str | int | float | None)
        }

    @classmethod
    def stored_config(cls, values: dict[str, Any]) -> Any:
        return make_dataclass("Config", list(values), frozen=True)(**values)

    def learn(self, train: xr.DataArray, training: Training) -> None:
        with _seeded_everywhere(self.seed):
            self._build(training)
            options = self._offered(self.instance.fit, training) | _given(training.given)
            options.pop("seed", None)
            # A copy, since a model may scale its input in place.
            self.instance.fit(train.values.copy(), self.seed, **options)

    def _build(self, training: Training) -> None:
        offered = self._offered(self.plain_class, training)
        self.instance = self.plain_class(**vars(self.config), **offered)

    def _offered(self, function: Callable[..., Any], training: Training) -> dict[str, Any]:
        values = (self.seed, self.profile, training.device, training.progress)
        wanted = inspect.signature(function).parameters
        offered = {name: one for name, one in zip(OFFERED, values, strict=True) if name in wanted}
        if "device" in offered:
            from ..nn.device import choose_device

            offered["device"] = str(choose_device(training.device))
        return offered

    def draw(self, count: int, seed: Seed, given: Any = None) -> Drawn:
        seed = seed if isinstance(seed, int) else int(seed.integers(2**31))
        what = f"output of {self.name}.sample"
        with _seeded_everywhere(seed):
            drawn = self.instance.sample(count, seed, **_given(given))
        if isinstance(drawn, xr.DataArray):
            drawn = self.schema.match(drawn, what)
        values, shape = to_numpy(drawn, what), (count, *self.schema.shape)
        if values.shape != shape:
            raise InputError(
                f"The {what} has shape {values.shape}, but (sequence, time, channel) is {shape}."
            )
        # A copy, since the stages work in place, and a model may hand out what it keeps.
        return Drawn(self.schema.match(values, what).values.copy())

    def state(self) -> Arrays:
        if not self.can_be_saved:
            raise InputError(
                f"{self.name} cannot be saved, since a model file holds no pickle. Give it "
                "state(), which returns a dict of arrays, and restore(state)."
            )
        arrays = {
            name: np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)
            for name, value in self.instance.state().items()
        }
        if objects := [name for name, array in arrays.items() if array.dtype == object]:
            raise InputError(f"{objects[0]!r} of {self.name}.state() is not an array of numbers.")
        return super().state() | prefixed("instance", arrays)

    def restore(self, state: Arrays) -> None:
        super().restore(state)
        self._stored = under("instance", state)

    def to(self, device: str | None = None) -> Self:
        """A loaded model's instance is built here, so that its errors are not the file's."""
        if not hasattr(self, "instance"):
            with _seeded_everywhere(self.seed):
                self._build(Training(device))
                self.instance.restore(vars(self).pop("_stored"))
        return self


def model_of(plain_class: type) -> type[PlainModel]:
    """The model class that holds `plain_class`."""
    name = name_of(plain_class)
    methods = dict(inspect.getmembers(plain_class, callable))
    for method, first in (("fit", "train"), ("sample", "count")):
        if method not in methods or not _takes_three(methods[method]):
            raise InputError(f"{name} needs a method {method}(self, {first}, seed).")
    attributes = {
        "name": name,
        "plain_class": plain_class,
        "can_be_saved": {"state", "restore"} <= methods.keys(),
        "takes_given": "given" in inspect.signature(methods["sample"]).parameters,
    }
    return type(plain_class.__name__, (PlainModel,), attributes)


def _takes_three(method: Callable[..., Any]) -> bool:
    try:
        inspect.signature(method).bind_partial(*range(3))
    except TypeError:
        return False
    return True


def _given(given: Any) -> dict[str, Any]:
    return {} if given is None else {"given": given}


@contextmanager
def _seeded_everywhere(seed: int) -> Iterator[None]:
    """Seed the global generators, which `__init__` and most libraries use, and then reset them."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        if torch := sys.modules.get("torch"):
            gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
            stack.enter_context(torch.random.fork_rng(gpus))
            torch.manual_seed(seed)
        yield
