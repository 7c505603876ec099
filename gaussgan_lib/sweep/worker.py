"""What runs on a dask worker. Workers import this and `kernel` alone, so both stay light."""

import signal
from collections import defaultdict
from typing import Any

from distributed import get_worker

from .kernel import Kernels

_KERNELS: defaultdict[str, Kernels] = defaultdict(Kernels)  # by sweep: a worker may serve several


def run(sweep: str, gpus: list[str], call: dict[str, Any]) -> str | None:
    """Execute a notebook on the GPU of this worker. Local workers are named 0, 1, 2..."""
    if gpus:
        gpu = gpus[int(str(get_worker().name)) % len(gpus)]
        own = {"CUDA_VISIBLE_DEVICES": gpu, "GAUSSGAN_DEVICE": "cuda"}
        call = call | {"environment": call["environment"] | own}
    return _KERNELS[sweep].execute(**call)


def interrupt(sweep: str) -> None:
    _KERNELS[sweep].interrupt()


def dask_setup(worker: Any) -> None:
    """Ctrl-C reaches local workers too. They must outlive it, to pass it on to their kernels."""
    signal.signal(signal.SIGINT, lambda *_: None)
