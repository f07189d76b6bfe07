"""Call the pandoc that came with the package, whatever others are installed."""

import subprocess
from importlib.resources import files
from pathlib import Path


def pandoc(folder: Path, *arguments: str) -> str:
    """Run in `folder` and return what was written to standard output. A warning is a failure."""
    command = [str(files("pypandoc") / "files" / "pandoc"), "--fail-if-warnings", "--wrap=none"]
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise ValueError(done.stderr.strip())
    return done.stdout
