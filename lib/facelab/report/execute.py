"""Run notebooks side by side, each in a fresh kernel of this interpreter."""

import asyncio
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from joblib import cpu_count
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_output

from facelab.display.outputs import REPORT, WIDGET
from facelab.ipynb import Notebooks, headings, leave_out, tags, where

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


def since(start: int, log: IO[bytes]) -> str:
    """What a kernel, or a program that it started, wrote to its terminal."""
    log.seek(start)
    return log.read().decode(errors="replace").strip()


def last_words(text: str) -> str:
    cause = re.findall("Fatal .*", text) or text.splitlines()[-1:]
    return f"It printed: {cause[0].strip()}" if cause else "It printed nothing."


async def run_cells(path: Path, client: Client, log: IO[bytes], may_skip: bool) -> None:
    cells = client.nb.cells
    for index, cell in enumerate(cells):
        if cell.cell_type != "code":
            continue
        cell.outputs, cell.execution_count, client.error = [], None, None
        start, process = log.seek(0, os.SEEK_END), client.km.provisioner.process  # type: ignore[union-attr]
        try:
            await client.async_execute_cell(cell, index)
        except DeadKernelError:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None  # nbclient takes a stop for a dead kernel
            problem = (
                f"{where(path, index, cell)}: the kernel died, with exit code {process.poll()}"
            )
            raise ValueError(f"{problem}. {last_words(since(start, log))}") from None
        cell.outputs = list(client.shown(cell.outputs))
        ours = [output.get("data", {}).get(REPORT, {}) for output in cell.outputs]
        if text := since(start, log):
            cell.outputs.append(new_output("stream", name="stderr", text=text))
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
    # Plain figures are drawn fit for print, and a dying kernel's words reach the log.
    client.extra_arguments = ["--IPKernelApp.capture_fd_output=False"]
    if env["FACELAB_MODE"] == "report":
        client.extra_arguments.append("--InlineBackend.figure_format=retina")
    with TemporaryFile() as log:
        try:
            try:
                options = {"cwd": str(path.parent), "env": env, "stdout": log, "stderr": log}
                await client.async_start_new_kernel(**options)
                await client.async_start_new_kernel_client()
            except (RuntimeError, OSError) as error:
                problem = f"the kernel did not start ({error}). {last_words(since(0, log))}"
                raise ValueError(f"{path.name}: {problem}") from None
            await run_cells(path, client, log, may_skip=env["FACELAB_MODE"] == "report")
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
    env |= {"TQDM_DISABLE": "1", "PLOTLY_RENDERER": "plotly_mimetype", "PYTHONFAULTHANDLER": "1"}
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
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:  # as pyzmq needs
        runner.run(run_all())
