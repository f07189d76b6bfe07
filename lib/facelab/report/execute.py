"""Run notebooks side by side, each in a fresh kernel of this interpreter."""

import asyncio
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, from_dict

from facelab.report.notebooks import Notebooks, leave_out, tags, where
from facelab.report.parts import MIME

WIDGET = "application/vnd.jupyter.widget-view+json"
THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]


class Client(NotebookClient):
    """Also hears the errors that `interact` and `Output` swallow."""

    error: dict[str, Any] | None = None

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if msg["msg_type"] == "error":
            self.error = self.error or msg["content"]
        return super().process_message(msg, cell, cell_index)

    def shown(self, outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
        """Outputs without stderr, and with each widget replaced by what it has drawn."""
        for output in outputs:
            if WIDGET in output.get("data", {}):
                yield from self.shown(list(self.drawn(output.data[WIDGET]["model_id"])))
            elif output.get("name") != "stderr":
                yield output

    def drawn(self, widget: str) -> Iterator[NotebookNode]:
        state = self.widget_state.get(widget.removeprefix("IPY_MODEL_"), {})
        yield from map(from_dict, state.get("outputs", []))
        for child in state.get("children", []):
            yield from self.drawn(child)


def heading_levels(cell: NotebookNode) -> list[int]:
    prose = re.sub(r"(?s)```.*?```", "", cell.source) if cell.cell_type == "markdown" else ""
    return [len(marks) for marks in re.findall(r"(?m)^(#{1,6}) ", prose)]


def skip_section(cells: list[NotebookNode], index: int, reason: str) -> None:
    """Put the reason in place of a cell, and leave out the rest of its section."""
    level = [1, *(level for cell in cells[:index] for level in heading_levels(cell))][-1]
    text = re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", " ".join(reason.split()))
    cells[index].update(cell_type="markdown", source=f"*{text}*", outputs=[])
    for cell in cells[index + 1 :]:
        opens = cell.source.lstrip().startswith("#") and heading_levels(cell)
        if opens and opens[0] <= level:
            break
        leave_out(cell)


async def run_cells(path: Path, client: Client, may_skip: bool) -> None:
    cells = client.nb.cells
    for index, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        cell.outputs, cell.execution_count, client.error = [], None, None
        try:
            await client.async_execute_cell(cell, index)
        except DeadKernelError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # nbclient takes a stop for a dead kernel
            problem = "the kernel died, perhaps for lack of memory"
            raise ValueError(f"{where(path, index, cell)}: {problem}.") from None
        cell.outputs = list(client.shown(cell.outputs))
        ours = [output.get("data", {}).get(MIME, {}) for output in cell.outputs]
        if may_skip and ours and ours[-1].get("kind") == "unsupported":
            skip_section(cells, index, ours[-1]["text"])
        elif client.error and "raises-exception" not in tags(cell):
            trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(client.error["traceback"]))
            problem = f"{client.error['ename']}: {client.error['evalue']}"
            raise ValueError(f"{where(path, index, cell)}: {problem}\n\n{trace}")


async def run_notebook(path: Path, notebook: NotebookNode, env: dict[str, str]) -> None:
    # With no folder of kernelspecs to search, "python3" is this interpreter's own ipykernel.
    specs = KernelSpecManager(kernel_dirs=[])
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs, cache_ports=True)
    client = Client(notebook, kernel, allow_errors=True, record_timing=False)
    try:
        await client.async_start_new_kernel(
            cwd=str(path.parent), env=env, stdout=DEVNULL, stderr=DEVNULL
        )
        await client.async_start_new_kernel_client()
        await run_cells(path, client, may_skip=env["FACELAB_MODE"] == "report")
    finally:
        if kernel.has_kernel:
            await asyncio.shield(kernel.shutdown_kernel(now=True))
        if client.kc:
            client.kc.stop_channels()


def execute(notebooks: Notebooks, variables: dict[str, str]) -> None:
    """Fill in the outputs, in memory. The first failure stops every kernel and is raised."""
    workers = min(cpu_count(), len(notebooks))
    env = os.environ | dict.fromkeys(THREADS, "1") | variables
    env["LOKY_MAX_CPU_COUNT"] = str(cpu_count() // workers)
    env["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    env["TQDM_DISABLE"] = "1"
    # The costliest start first, so that no core is left to finish a long one alone.
    cost = {path: nb.metadata.get("facelab", {}).get("cost", 0) for path, nb in notebooks.items()}
    waiting = iter(sorted(notebooks, key=lambda path: -cost[path]))
    finished = iter(range(1, len(notebooks) + 1))

    async def worker() -> None:
        for path in waiting:
            start = time.monotonic()
            await run_notebook(path, notebooks[path], env)
            seconds = time.monotonic() - start
            print(f"[{next(finished)}/{len(notebooks)}] {path.name} ({seconds:.0f} s)", flush=True)

    async def run_all() -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(worker())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    print(f"Running {len(notebooks)} notebook(s), {workers} at a time", flush=True)
    asyncio.run(run_all())
