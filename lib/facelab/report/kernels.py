"""Kernels of this interpreter, and which notebooks may follow one another in the same one."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbformat import NotebookNode


def code_digest(notebook: NotebookNode) -> str:
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    return sha256(ascii(code).encode()).hexdigest()[:16]


def is_tidy(notebook: NotebookNode) -> bool:
    """Whether its code is as shipped, and so leaves nothing behind but its own names.

    A notebook of which a section was skipped has lost a code cell, and no longer counts.
    """
    return notebook.metadata.get("facelab", {}).get("tidy") == code_digest(notebook)


class Kernel:
    client: Any = None

    def __init__(self, log: IO[bytes]) -> None:
        # With no folder of kernelspecs to search, "python3" is this interpreter's own ipykernel.
        specs = KernelSpecManager(kernel_dirs=[])
        self.manager = AsyncKernelManager(
            kernel_name="python3", kernel_spec_manager=specs, cache_ports=True
        )
        self.log, self.seen = log, 0

    def written(self) -> str:
        """What it, or a program that it started, has written to its terminal since last asked."""
        self.log.seek(self.seen)
        self.seen += len(new := self.log.read())
        return new.decode(errors="replace").strip()

    def last_words(self) -> str:
        cause = re.findall("Fatal .*", text := self.written()) or text.splitlines()[-1:]
        return f"It printed: {cause[0].strip()}" if cause else "It printed nothing."

    async def forget(self) -> None:
        """Delete every name that a notebook has defined."""
        await self.client.execute("get_ipython().reset()", silent=True, reply=True)


@asynccontextmanager
async def started(path: Path, env: dict[str, str]) -> AsyncIterator[Kernel]:
    """A fresh kernel, in the folder of the notebook at `path`."""
    # A dying kernel's words reach the log, and plain figures are drawn fit for print.
    arguments = ["--IPKernelApp.capture_fd_output=False", "--HistoryManager.hist_file=:memory:"]
    arguments += ["--InlineBackend.figure_format=retina"] * (env["FACELAB_MODE"] == "report")
    with TemporaryFile() as log:
        kernel = Kernel(log)
        try:
            try:
                options = {"cwd": str(path.parent), "env": env, "stdout": log, "stderr": log}
                await kernel.manager.start_kernel(extra_arguments=arguments, **options)
                kernel.client = kernel.manager.client()
                kernel.client.start_channels()
                kernel.client.allow_stdin = False  # or input() would wait for ever
                await kernel.client.wait_for_ready(timeout=60)
            except (RuntimeError, OSError) as error:
                problem = f"the kernel did not start ({error}). {kernel.last_words()}"
                raise ValueError(f"{path.name}: {problem}") from None
            kernel.written()  # its greetings
            yield kernel
        finally:
            if kernel.manager.has_kernel:
                await asyncio.shield(kernel.manager.shutdown_kernel(now=True))
            if kernel.client:
                kernel.client.stop_channels()
