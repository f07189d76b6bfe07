"""Run a notebook, then each cell again from last to first. Fails if anything shown changes,
or a setting that would reach the next notebook in the same kernel.
"""

import os
import sys
from pathlib import Path

import cvxopt.solvers
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from facelab import views  # noqa: F401  (it sets the look of every plot)
from facelab.display.slider import WIDGETS
from facelab.ipynb import read, tags


def run(cell):
    with capture_output() as shown:
        result = shell.run_cell(cell.source)
    result.raise_error()
    kinds = "text/markdown", "text/plain", "text/html", "image/png"
    return shown.stdout, [output.data.get(kind) for output in shown.outputs for kind in kinds]


def pictures():
    """Each slider's picture at the far end of its first control."""
    found = {}
    for name, (_, knob, *_, image, problem) in WIDGETS.items():
        knob.index, knob.index = 0, len(knob.options) - 1
        assert not problem.value, problem.value
        found[name] = bytes(image.value)
    return found


def settings():
    options = plt.rcParams, os.environ, cvxopt.solvers.options, sklearn.get_config()
    others = np.get_printoptions(), np.geterr(), pd.describe_option("", _print_desc=False)
    return repr([*map(dict, options), others, Path.cwd()])


shell = InteractiveShell.instance()
plt.close(plt.figure())  # which settles the backend
at_first = settings()
for path in sys.argv[1:]:
    shell.reset()
    WIDGETS.clear()
    cells = [cell for cell in read(Path(path)).cells if cell.cell_type == "code"]
    cells = [(cell, run(cell)) for cell in cells]
    before = pictures()
    for cell, shown in reversed(cells):
        assert run(cell) == shown or "nbval-ignore-output" in tags(cell), (path, cell.source[:60])
    assert pictures() == before and settings() == at_first, path
    lines = [text for _, (_, outputs) in cells for text in outputs if text and len(text) < 200]
    print(path, len(before), "sliders", *lines)
