"""The notebooks run in any order, as an exercise sheet, and on data that is not ORL."""

import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from helpers import facelab, texts
from PIL import Image

from facelab.ipynb import SHIPPED

NAMES = ["<b>ann", "$x^2$ #1", "=1+1", "a*b*|c_d_", "张伟", "back\\slash"]
SLIPS = r"(?<![a-zA-Z.])nan(?![a-z])|(?<![\d.,−-])1(images|people|components|eigenfaces|splits)"


def rerun(folder, chapters):
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("rerun.py"), *chapters],
        cwd=folder,
        env=os.environ | {"FACELAB_MODE": "live", "MPLBACKEND": "agg", "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_running_any_cell_again_changes_no_result_and_no_slider(tmp_path):
    (tmp_path / "lab.toml").write_text("people = 6\nshots = 4\nsize = [28, 23]\nrepeats = 2")
    printed = rerun(tmp_path, sorted(SHIPPED.glob("[01]*.ipynb")))
    assert sum(map(int, re.findall(r"(\d+) sliders", printed))) > 20


def test_run_all_gets_to_the_end_on_too_little_data(tmp_path):
    (tmp_path / "lab.toml").write_text("people = 3\nshots = 2\nsize = [28, 23]\nrepeats = 2")
    assert rerun(tmp_path, sorted(SHIPPED.glob("0[5789]*.ipynb"))).count("This part needs") == 4


def test_nbval_notices_a_changed_number_but_not_a_changed_picture(tmp_path):
    source = "from facelab import views\nviews.say(f'{0.5:.0%}')"
    source += "\nviews.figure('a', 'A.', views.gallery([[[1.0]]]))"
    shown = [
        {"text/markdown": "50%"},
        {"text/markdown": '<a id="fig-a"></a>'},
        {"image/png": "AAAA", "text/plain": "A."},
        {"text/markdown": "**Figure.** A."},
    ]
    for name, number in ("same", "50%"), ("changed", "51%"):
        shown[0]["text/markdown"] = number
        outputs = [nbformat.v4.new_output("display_data", data) for data in shown]
        cell = nbformat.v4.new_code_cell(source, outputs=outputs, execution_count=1)
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / f"{name}.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-rA"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "PASSED same.ipynb" in printed and "FAILED changed.ipynb" in printed


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids these folder names")
def test_the_sheet_runs_on_six_people_with_awkward_names(orl, tmp_path):
    for number, name in enumerate(NAMES):
        (folder := tmp_path / "class" / name).mkdir(parents=True)
        for shot in range(3 + number % 3):
            image = np.uint8(255 * orl.images[10 * number + shot, ::2, ::2])
            Image.fromarray(image).save(folder / f"{shot}.png")
    facelab(tmp_path, "init", ".", "--exercises")
    done = facelab(tmp_path, "report", "--data", "class", "--solutions")
    assert done.returncode == 0, done.stderr
    for text in texts(tmp_path / "build"):
        assert all(name.replace(" ", "") in text for name in NAMES)
        assert "Notansweredyet" in text and "ORL" not in text
        assert not re.search(SLIPS, text)
    assert "'=1+1,5" in (tmp_path / "build/tables/people.csv").read_text("utf-8-sig").replace(
        '"', ""
    )


def test_without_labels_each_section_says_what_it_needs(orl, tmp_path):
    np.save(tmp_path / "album.npy", orl.images[::10, ::4, ::4])
    done = facelab(tmp_path, "report", "--data", "album.npy", "--solutions")
    assert done.returncode == 0, done.stderr
    for text in texts(tmp_path / "build"):
        assert text.count("album.npyhasnolabels") >= 7 and "Theeigenfaces" in text
