"""Running a notebook in a new kernel: to build a lesson, to record it, or to see that a kernel starts."""

import subprocess
import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

# On Windows zmq says this, with a path, and then works.
warnings.filterwarnings("ignore", "Proactor event loop does not implement", RuntimeWarning)


class _Client(NotebookClient):
    def output(self, outs: Any, msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        text = msg["content"].get("text", "")
        if text.startswith("\r"):  # a quota's countdown
            print(text, end="", file=sys.stderr, flush=True)
        return super().output(outs, msg, display_id, cell_index)


def run_notebook(
    notebook: Any,
    folder: Path,
    env: Mapping[str, str],
    timeout: int | None = None,
    stop: Callable[[], bool] = bool,
) -> str:
    """Fill in its outputs. Returns the error that ended it, or "". `stop` is asked after each cell."""
    options: Any = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    client = _Client(notebook, kernel_name="python3", timeout=timeout, shutdown_kernel="immediate", **options)
    client.reset_execution_trackers()
    # Cell by cell, because `execute` catches Ctrl+C and reports it as a dead kernel.
    with client.setup_kernel(cwd=str(folder), env=dict(env), stderr=subprocess.DEVNULL):
        try:
            for index, cell in enumerate(notebook.cells):
                client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
                if stop():
                    break
        except CellExecutionError as error:
            return f"{error.ename}: {error.evalue}"
        except DeadKernelError as error:
            return str(error)
    return ""
