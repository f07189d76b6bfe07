"""The notebooks in real JupyterLab, as an exercise sheet, and on data that is not ORL."""

import os
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest
from PIL import Image
from real_jupyterlab import jupyterlab, run_all
from skimage.data import astronaut
from test_report import facelab, texts

from facelab.report.notebooks import SHIPPED, find, read, tags

NAMES = ["<b>ann", "$x^2$ #1", "=1+1", "a*b*|c_d_", "张伟", "back\\slash"]


def test_a_slider_changes_its_picture_in_jupyterlab(browser, tmp_path):
    facelab(tmp_path, "init", ".")
    with jupyterlab(browser, tmp_path) as page:
        run_all(page, "02_derivation.ipynb")
        box = page.locator(".widget-vbox").first
        before = box.locator("img").screenshot()
        box.locator(".noUi-handle").press("ArrowRight")
        box.locator(".widget-readout", has_text="75").wait_for()
        assert any(box.locator("img").screenshot() != before for _ in range(100))
        assert box.locator("img").count() == 1

        assert not page.locator("p", has_text="By 90°").is_visible()  # a solution stays folded

        run_all(page, "04_projections.ipynb")
        page.locator(".js-plotly-plot canvas").first.wait_for(state="attached")

        run_all(page, "who_is_this.ipynb")
        Image.fromarray(astronaut()).save(tmp_path / "new.jpg")
        with page.expect_file_chooser() as chooser:
            page.locator("button.widget-upload").click()
        chooser.value.set_files(tmp_path / "new.jpg")
        page.locator(".widget-output", has_text="The answer is: unknown").wait_for()


def test_dragging_skips_stale_values(browser, tmp_path):
    source = """
import time
from facelab import views

@views.slider("a", "A.", n=("N", range(31)))
def slow(n=0):
    time.sleep(1)
    print(n, file=open("drawn", "a"), flush=True)
    return views.bars([1, n])
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "slow.ipynb")
    with jupyterlab(browser, tmp_path) as page:
        run_all(page, "slow.ipynb")
        page.locator(".noUi-handle").hover()
        (drawn := tmp_path / "drawn").write_text("")
        track = page.locator(".noUi-target").bounding_box()
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] + 5, track["y"], steps=60)
        page.mouse.up()
        for _ in range(600):
            if "30" in drawn.read_text():
                break
            page.wait_for_timeout(100)
    assert drawn.read_text().split()[-1] == "30" and len(drawn.read_text().split()) < 15


def test_nbval_notices_a_changed_number_but_not_a_changed_picture(tmp_path):
    source = "from facelab import views\nviews.say(f'{0.5:.0%}')"
    source += "\nviews.figure('a', 'A.', views.bars([1, 2]))"
    shown = [
        {"text/markdown": "50%"},
        {"image/png": "AAAA", "text/plain": "A."},
        {"text/markdown": '<a id="fig-a"></a>**Figure.** A.'},
    ]
    for name, number in ("same", "50%"), ("changed", "51%"):
        shown[0]["text/markdown"] = number
        outputs = [nbformat.v4.new_output("display_data", data) for data in shown]
        cell = nbformat.v4.new_code_cell(source, outputs=outputs, execution_count=1)
        nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / f"{name}.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-rA"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "PASSED same.ipynb" in printed and "FAILED changed.ipynb" in printed


def test_every_exercise_has_a_solution_and_a_saved_right_answer():
    counts = []
    for path in find(SHIPPED)[:10]:
        cells = read(path).cells
        asked = [c for c in cells if "exercise" in tags(c) and re.search(r"\*\*\d\. ", c.source)]
        solutions = [c for c in cells if "solution" in tags(c)]
        assert len(asked) == len(solutions) in (2, 3, 4), path.name
        assert all(cell.metadata.jupyter.source_hidden for cell in solutions)
        assert not re.search("Not yet|Not answered", path.read_text("utf-8"))
        counts.append(len(asked))
    assert sum(counts) >= 20


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids these folder names")
def test_the_sheet_runs_on_six_people_with_awkward_names(orl, tmp_path):
    for number, name in enumerate(NAMES):
        (folder := tmp_path / "class" / name).mkdir(parents=True)
        for shot in range(4 + number % 3):
            image = np.uint8(255 * orl.images[10 * number + shot, ::2, ::2])
            Image.fromarray(image).save(folder / f"{shot}.png")
    facelab(tmp_path, "init", ".", "--exercises")
    done = facelab(tmp_path, "report", "--data", "class", "--solutions")
    assert done.returncode == 0, done.stderr
    for text in texts(tmp_path / "build"):
        assert all(name.replace(" ", "") in text for name in NAMES)
        assert "Notansweredyet" in text and "ORL" not in text
        assert not re.search(r"(?<![a-zA-Z.])nan(?![a-z])", text)
    assert "'=1+1,6" in (tmp_path / "build/tables/people.csv").read_text("utf-8-sig")


def test_without_labels_each_section_says_what_it_needs(orl, tmp_path):
    np.save(tmp_path / "album.npy", orl.images[::10, ::4, ::4])
    done = facelab(tmp_path, "report", "--data", "album.npy", "--solutions")
    assert done.returncode == 0, done.stderr
    for text in texts(tmp_path / "build"):
        assert text.count("album.npyhasnolabels") >= 7 and "Theeigenfaces" in text
