"""Where networks run, at what precision, and from which random numbers."""

import logging
import os
import re
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import torch

from ..errors import InputError

log = logging.getLogger(__name__)
CPU = torch.device("cpu")


def choose_device(name: str | None = None) -> torch.device:
    """`name`, else `$GAUSSGAN_DEVICE`, else a GPU that torch can use, else the CPU."""
    name = str(name or os.environ.get("GAUSSGAN_DEVICE", "")).strip()
    if not name:
        return _best_device()
    if not re.fullmatch(r"(cpu|cuda)(:(0|[1-9]\d?))?", name):
        raise InputError(f"Unknown device {name!r}. Choose 'cpu' or 'cuda', or 'cuda:1' and so on.")
    device = torch.device(name)
    if device.type == "cuda" and (obstacle := _obstacle(device.index or 0)):
        raise InputError(f"Cannot use {name}: {obstacle}. Choose the device 'cpu'.")
    return device


def usable_gpus() -> list[int]:
    """Torch's numbers for the GPUs on which it can really run."""
    return [index for index in range(torch.cuda.device_count()) if not _obstacle(index)]


@cache
def _best_device() -> torch.device:
    count = torch.cuda.device_count()
    for index in range(count):
        if not _obstacle(index):
            return torch.device("cuda", index)
    hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if count or (shutil.which("nvidia-smi") and not hidden):
        log.warning(f"Using the CPU, not the GPU: {_obstacle(0)}.")
    return CPU


@cache
def _obstacle(index: int) -> str:
    """Why torch cannot run on a GPU, or nothing if it can."""
    if not torch.backends.cuda.is_built():
        return "this torch was built without CUDA"
    # A card that is too old for this torch counts as available, and fails at its first kernel.
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(1, device=f"cuda:{index}").add(1).item()
    except RuntimeError as error:
        return str(error).strip().partition("\n")[0].rstrip(".")
    return ""


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """Autocast to bfloat16 where the hardware has it; emulating it would be slower."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


@contextmanager
def full_float32_recurrence() -> Iterator[None]:
    """Keep cuDNN's LSTMs from rounding to TF32, and leave all its other settings alone."""
    settings: Any = torch.backends.cudnn.rnn
    before, settings.fp32_precision = settings.fp32_precision, "ieee"
    try:
        yield
    finally:
        settings.fp32_precision = before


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
