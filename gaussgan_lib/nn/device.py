"""Where networks run, at what precision, and from which random numbers."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from ..errors import InputError


def choose_device(name: str | None = None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind = str(name).partition(":")[0]
    if kind not in ("cpu", "cuda"):
        raise InputError(f"Unknown device {name!r}. Choose 'cpu' or 'cuda'.")
    if kind == "cuda" and not torch.cuda.is_available():
        raise InputError("This torch sees no CUDA device. Leave out `device`, or choose 'cpu'.")
    return torch.device(name)


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """Autocast to bfloat16 where the hardware has it; emulating it would be slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


@contextmanager
def seeded(device: torch.device, *seeds: int) -> Iterator[None]:
    """Seed torch from several numbers, and give the caller's random state back afterwards."""
    seed = int(np.random.SeedSequence(seeds).generate_state(1)[0])
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus):
        torch.default_generator.manual_seed(seed)
        for gpu in gpus:
            with torch.cuda.device(gpu):
                torch.cuda.manual_seed(seed)
        yield
