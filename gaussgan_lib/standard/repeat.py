"""One repeat of each score, with all that depends on the real windows alone done once."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ..files import whole_file
from ..source_code import code_hash
from .recurrent import discriminative, predictive
from .statistics import correlational, frechet_distance, moments

SCORES = ("discriminative", "predictive", "context_fid", "correlational")
ON_WINDOWS = {score.__name__: score for score in (discriminative, predictive, correlational)}
MOST_REMEMBERED = 200  # results: those of five sets of real windows, about 100 MB
Arrays = dict[str, np.ndarray]

_remembered: dict[str, Arrays] = {}


class Repeat:
    """The floor of a score is its value between two resamples of the real windows.

    They are drawn with replacement, in the sizes of the real and the synthetic set, so that they
    differ by as much as two independent sets of those sizes would.
    """

    def __init__(self, real: np.ndarray, seed: int, number: int, cache: Path | None) -> None:
        self.real, self.seeds, self.cache = real, (seed, number), cache
        recipe = repr((real.shape, self.seeds, code_hash([__name__]))).encode()
        self.key = sha256(recipe + real.tobytes()).hexdigest()[:16]

    def __call__(self, name: str, synthetic: np.ndarray) -> tuple[float, float]:
        """A score and its floor."""
        if name == "context_fid":
            return self._context_fid(synthetic)
        score, count = ON_WINDOWS[name], len(synthetic)

        def floor() -> Arrays:
            rng = self._random(name, "floor")
            return {"floor": np.array(score(*_resamples(self.real, count, rng), rng))}

        kept = self._once(f"{name}-{count}", floor)
        return score(self.real, synthetic, self._random(name)), float(kept["floor"])

    def _context_fid(self, synthetic: np.ndarray) -> tuple[float, float]:
        from .ts2vec import encode, fit_encoder  # the only part that needs torch

        weights = self._once("encoder", lambda: fit_encoder(self.real, self._random("encoder")))

        def of_real() -> Arrays:
            codes = encode(weights, self.real)
            mean, covariance = moments(codes)
            resamples = _resamples(codes, len(synthetic), self._random("context_fid", "floor"))
            floor = frechet_distance(*map(moments, resamples))
            return {"mean": mean, "covariance": covariance, "floor": np.array(floor)}

        real = self._once(f"context_fid-{len(synthetic)}", of_real)
        theirs = moments(encode(weights, synthetic))
        return frechet_distance((real["mean"], real["covariance"]), theirs), float(real["floor"])

    def _random(self, *purpose: str) -> np.random.Generator:
        """A stream of its own, so that no score depends on which others are asked for."""
        return np.random.default_rng([*self.seeds, *"".join(purpose).encode()])

    def _once(self, what: str, compute: Callable[[], Arrays]) -> Arrays:
        name = f"{self.key}-{what}.npz"

        def remembered() -> Arrays:
            return _remembered.pop(name, None) or compute()

        _remembered[name] = _stored(self.cache / name, remembered) if self.cache else remembered()
        if len(_remembered) > MOST_REMEMBERED:
            del _remembered[next(iter(_remembered))]
        return _remembered[name]


def _stored(path: Path, compute: Callable[[], Arrays]) -> Arrays:
    """A missing or damaged file is made anew."""
    try:
        with path.open("rb") as file:
            return dict(np.load(file, allow_pickle=False))
    except (OSError, EOFError, ValueError, BadZipFile):
        arrays: dict[str, Any] = compute()
    with whole_file(path) as draft:
        np.savez(draft, **arrays)
    return arrays


def _resamples(
    rows: np.ndarray, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    return rng.choice(rows, len(rows)), rng.choice(rows, count)
