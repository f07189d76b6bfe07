"""Run notebooks side by side, so that none can affect another."""

import asyncio
import os
import re
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from joblib import cpu_count
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_output

from facelab.display.outputs import REPORT, WIDGET
from facelab.ipynb import Notebooks, headings, leave_out, tags, where
from facelab.report.kernels import Kernel, is_tidy, started

THREADS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"]


class Client(NotebookClient):
    """Also hears the errors that `interact` and `Output` swallow."""

    error: dict[str, Any] | None = None

    def process_message(self, msg: dict[str, Any], cell: NotebookNode, cell_index: int) -> Any:
        if msg["msg_type"] == "error":
            self.error = self.error or msg["content"]
        return super().process_message(msg, cell, cell_index)

    def shown(self, outputs: list[NotebookNode]) -> Iterator[NotebookNode]:
        """Outputs, with each widget replaced by what it has drawn, if anything."""
        for output in outputs:
            widget = output.get("data", {}).get(WIDGET)
            drawn = list(self.drawn(widget["model_id"])) if widget else []
            yield from self.shown(drawn) if drawn else [output]

    def drawn(self, widget: str) -> Iterator[NotebookNode]:
        state = self.widget_state.get(widget.removeprefix("IPY_MODEL_"), {})
        yield from map(from_dict, state.get("outputs", []))
        for child in state.get("children", []):
            yield from self.drawn(child)


def skip_section(cells: list[NotebookNode], index: int, reason: str) -> None:
    """Put the reason in place of a cell, and leave out the rest of its section."""
    level = [1, *(level for cell in cells[:index] for level, _ in headings(cell))][-1]
    text = re.sub(r"[!-/:-@\[-`{-~]", lambda mark: f"&#{ord(mark[0])};", " ".join(reason.split()))
    cells[index].update(cell_type="markdown", source=f"*{text}*", outputs=[], metadata={})
    for cell in cells[index + 1 :]:
        opens = cell.source.lstrip().startswith("#") and headings(cell)
        if opens and opens[0][0] <= level:
            break
        leave_out(cell)


async def run_cells(path: Path, notebook: NotebookNode, kernel: Kernel, may_skip: bool) -> None:
    client = Client(notebook, kernel.manager, allow_errors=True, record_timing=False)
    client.kc, cells = kernel.client, notebook.cells
    for index, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        cell.outputs, cell.execution_count, client.error = [], None, None
        process = kernel.manager.provisioner.process  # type: ignore[union-attr]
        try:
            await client.async_execute_cell(cell, index)
        except DeadKernelError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # nbclient takes a stop for a dead kernel
            problem = (
                f"{where(path, index, cell)}: the kernel died, with exit code {process.poll()}"
            )
            raise ValueError(f"{problem}. {kernel.last_words()}") from None
        cell.outputs = list(client.shown(cell.outputs))
        ours = [output.get("data", {}).get(REPORT, {}) for output in cell.outputs]
        if text := kernel.written():
            cell.outputs.append(new_output("stream", name="stderr", text=text))
        if may_skip and ours and ours[-1].get("kind") == "unsupported":
            skip_section(cells, index, ours[-1]["text"])
        elif client.error and "raises-exception" not in tags(cell):
            trace = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(client.error["traceback"]))
            problem = f"{client.error['ename']}: {client.error['evalue']}"
            raise ValueError(f"{where(path, index, cell)}: {problem}\n\n{trace}")


def execute(notebooks: Notebooks, variables: dict[str, str]) -> None:
    """Fill in the outputs, in memory. The first failure stops every kernel and is raised."""
    workers = min(cpu_count(), len(notebooks))
    env = os.environ | dict.fromkeys(THREADS, "1") | variables
    # Half the cores each: once the short notebooks are done, the long ones can use theirs.
    env["LOKY_MAX_CPU_COUNT"] = str(cpu_count() // min(workers, 2))
    reporting = env["FACELAB_MODE"] == "report"
    env["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    env |= {"TQDM_DISABLE": "1", "PLOTLY_RENDERER": "plotly_mimetype", "PYTHONFAULTHANDLER": "1"}
    # The costliest start first, so that no core is left to finish a long one alone.
    cost = {path: nb.metadata.get("facelab", {}).get("cost", 0) for path, nb in notebooks.items()}
    waiting = iter(sorted(notebooks, key=lambda path: -cost[path]))
    finished = iter(range(1, len(notebooks) + 1))

    async def worker() -> None:
        async with AsyncExitStack() as running:
            kernel: Any = None
            for path in waiting:
                start, notebook = time.monotonic(), notebooks[path]
                if kernel and is_tidy(notebook):  # spares it seconds of imports
                    await kernel.forget()
                else:
                    await running.aclose()
                    kernel = await running.enter_async_context(started(path, env))
                await run_cells(path, notebook, kernel, may_skip=reporting)
                kernel = kernel if reporting and is_tidy(notebook) else None
                took = f"{time.monotonic() - start:.0f} s"
                print(f"[{next(finished)}/{len(notebooks)}] {path.name} ({took})", flush=True)

    async def run_all() -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(workers):
                    group.create_task(worker())
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None

    print(f"Running {len(notebooks)} notebook(s), {workers} at a time", flush=True)
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # as pyzmq needs
        runner.run(run_all())
