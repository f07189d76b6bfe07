"""Call the pandoc that came with the package, whatever others are installed."""

import subprocess
from importlib.resources import files
from pathlib import Path


def pandoc(folder: Path, *arguments: str) -> str:
    """Run in `folder`, which holds init.lua, and return the output. A warning is a failure."""
    program = str(files("pypandoc") / "files" / "pandoc")
    command = [program, "--fail-if-warnings", "--wrap=none", "--data-dir=.", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise ValueError(done.stderr.strip())
    if notes := done.stderr.strip():  # from join.lua
        print(notes, flush=True)
    return done.stdout
