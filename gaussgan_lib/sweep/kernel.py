"""Executing notebooks, each in a kernel of its own."""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from traitlets.config import Config

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
LONGEST_SOCKET_FOLDER = 90
SAVING_SECONDS = 60
BUSY_SECONDS = 300  # for a kernel to start or answer; nbclient's 4 s fails runs on a busy machine
# Imports are most of a short run. They are quicker with no debugger and fewer garbage collections.
LAUNCHER = (
    "import gc, runpy, sys; gc.set_threshold(20_000); sys.modules['debugpy'] = None; "
    "runpy.run_module('ipykernel_launcher', run_name='__main__')"
)


class Kernels:
    """Executes notebooks, and lets another thread interrupt them as Ctrl-C would."""

    def __init__(self) -> None:
        self.running: list[AsyncKernelManager] = []
        self.is_interrupted = False

    def execute(self, *arguments: Any, **options: Any) -> str | None:
        """Run `notebook` into `output` on this interpreter; if it fails, say why in one line."""
        return "Interrupted." if self.is_interrupted else _execute(self, *arguments, **options)

    def stop_if_interrupted(self, **cell: Any) -> None:
        """Between two cells, a kernel ignores the signal."""
        if self.is_interrupted:
            raise InterruptedError

    def interrupt(self) -> None:
        """Signal each kernel once, and wait while it saves the epochs that it has done."""
        self.is_interrupted = True
        for kernel in self.running.copy():
            with suppress(OSError, RuntimeError):  # it has just ended
                run_sync(kernel.interrupt_kernel)()
        deadline = time.monotonic() + SAVING_SECONDS
        while self.running and time.monotonic() < deadline:
            time.sleep(0.05)


def _execute(
    kernels: Kernels,
    notebook: Path,
    output: Path,
    parameters: Mapping[str, Any],
    *,
    cwd: Path,
    threads: int,
    environment: Mapping[str, str],
    **options: Any,
) -> str | None:
    variables = {**os.environ, **dict.fromkeys(THREAD_VARIABLES, str(threads)), **environment}
    # Dask sets this for its workers. A kernel that inherits it hands memory back to the system
    # after every training step, and takes twice as long.
    variables.pop("MALLOC_TRIM_THRESHOLD_", None)

    class SameInterpreter(AsyncKernelManager):
        """Whatever "python3" means among the user's kernels, it may lack this environment."""

        @property
        def kernel_spec(self) -> KernelSpec:
            launch = [sys.executable, "-c", LAUNCHER, "-f", "{connection_file}"]
            return KernelSpec(argv=launch, language="python")

        async def start_kernel(self, **arguments: Any) -> None:  # type: ignore[override]
            await super().start_kernel(**arguments, cwd=str(cwd), env=variables)
            kernels.running.append(self)
            stack.callback(kernels.running.remove, self)

    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="gg") as private, ExitStack() as stack:
        # Kernels that start together can pick the same TCP port; sockets in a folder cannot.
        sockets = {"transport": "ipc", "ip": f"{private}/k", "connection_file": f"{private}/k.json"}
        has_sockets = os.name == "posix" and len(private) < LONGEST_SOCKET_FOLDER
        try:
            executed = papermill.execute_notebook(
                _unformatted(notebook),
                _unformatted(output),
                dict(parameters),
                kernel_name="python3",
                language="python",
                kernel_manager_class=SameInterpreter,
                config=Config(KernelManager=sockets if has_sockets else {}),
                shutdown_kernel="immediate",
                store_widget_state=False,
                on_cell_execute=kernels.stop_if_interrupted,
                start_timeout=BUSY_SECONDS,
                iopub_timeout=BUSY_SECONDS,
                **{"progress_bar": False} | options,
            )
        except papermill.PapermillExecutionError as error:
            return " ".join(f"{error.ename}: {error.evalue}".split())
        except DeadKernelError:
            return _marked(output, "The kernel died, perhaps for lack of memory.")
        except CellTimeoutError:
            return _marked(output, "A cell ran past the plan's timeout.")
    # After sys.exit(0), papermill skips the remaining cells and reports success.
    cells = [cell for cell in executed.cells if cell.cell_type == "code" and cell.source.strip()]
    if not cells[-1].execution_count:
        return _marked(output, "The notebook stopped before its last cell.")
    return None


def _marked(output: Path, problem: str) -> str:
    """Say `problem` at the top of a notebook that papermill left looking successful."""
    notebook = nbformat.read(output, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_markdown_cell(f"**This run failed.** {problem}"))
    nbformat.write(notebook, output)
    return problem


def _unformatted(path: Path) -> str:
    """papermill would fill in anything between braces."""
    return str(path).replace("{", "{{").replace("}", "}}")
