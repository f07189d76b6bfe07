"""Time facelab beside its peers, check that the answers agree, and print Markdown tables."""

import argparse
import os
import subprocess
import sys
from tempfile import TemporaryDirectory

os.environ["TQDM_DISABLE"] = "1"

import library  # noqa: E402
import psutil  # noqa: E402
import sets  # noqa: E402
import sliders  # noqa: E402


def report():
    def memory():
        total = 0
        for process in psutil.Process().children(recursive=True):
            try:
                total += process.memory_info().rss
            except psutil.Error:
                continue
        return total

    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "facelab", "report"]
        options = {"cwd": folder, "check": True, "stdout": subprocess.DEVNULL}
        _, seconds, most = library.peak(lambda: subprocess.run(command, **options), memory, 0.2)
    print(f"The whole report: {seconds:.0f} s, and {most:.0f} MB in all its processes.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["library", "sliders", "report"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", choices=sets.SIZES, default=list(sets.SIZES))
    parser.add_argument("--only", nargs="+", help="rows or notebooks whose names have these words")
    parser.add_argument("--yale-b", help="Extended Yale B at 32 x 32, to use as the 38x64 set")
    given = parser.parse_args()
    if "library" in given.parts:
        library.run(given.sizes, given.yale_b, given.only)
    if "sliders" in given.parts:
        sliders.run(given.only)
    if "report" in given.parts:
        report()
