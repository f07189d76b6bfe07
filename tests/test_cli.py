"""The commands: choosing notebooks, failing cleanly, and keeping the user's files."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from helpers import COMMAND, SETUP, code, facelab, prose, texts, write
from PIL import Image

from facelab.ipynb import choose, find, read
from facelab.report.build import build
from facelab.report.folder import LIST, copy_figures, entry, publish, record, staging
from facelab.report.kernels import code_digest
from facelab.report.refresh import refresh

SLEEP = "import os, time; print(os.getpid(), file=open('pid', 'w'), flush=True); time.sleep(600)"


@pytest.fixture
def lab(tmp_path, monkeypatch):
    (tmp_path / "lab.toml").write_text("")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_help_imports_nothing_heavy():
    done = facelab(".", "--help", PYTHONPROFILEIMPORTTIME="1")
    assert done.returncode == 0 and "report" in done.stdout and "facelab.cli" in done.stderr
    assert not any(name in done.stderr for name in ("numpy", "nbformat", "typst", "asyncio"))


def test_notebooks_are_chosen_by_number_or_name_and_kept_in_order(tmp_path):
    for name in ("10_end", "2_two_words", "01_start", "._01_start"):
        (tmp_path / f"{name}.ipynb").touch()
    paths = find(tmp_path)
    assert [path.stem for path in paths] == ["01_start", "2_two_words", "10_end"]
    assert choose(paths, ["10_end.ipynb", "1"]) == paths[::2]
    assert choose(paths, ["two_words"]) == choose(paths, ["02"]) == paths[1:2]
    with pytest.raises(ValueError, match="'3'.*01_start, 2_two_words, 10_end"):
        choose(paths, ["3"])


def test_a_rebuild_drops_our_stale_files_and_keeps_the_users(lab):
    mine = [lab / "out" / name for name in ("notes.txt", "figures/new.png", "tables/mine.csv")]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    start = prose("# Lab"), code(SETUP, "remove-cell")
    key = prose("Question", "exercise"), code("print(6 * 7)", "solution")
    write(lab / "a.ipynb", *start, code("figure('old'); table('old')"), *key)
    build(lab / "out", solutions=True, figures=lab / "copies")
    assert all("Questionprint(6*7)42" in text for text in texts(lab / "out"))
    assert [path.name for path in (lab / "copies").glob("*.png")] == ["old.png"]

    write(lab / "a.ipynb", *start, code("figure('new')"), *key)
    build(lab / "out")
    assert not any("Question" in text for text in texts(lab / "out"))
    assert {path.name for path in lab.glob("out/*/*")} == {"new.png", "new-2.png", "mine.csv"}
    assert [path.read_text() for path in mine] == ["mine"] * 3


@pytest.fixture
def previous(lab):
    (lab / "build/tables").mkdir(parents=True)
    names = ["report.html", "report.pdf", "tables/a.csv", "tables/b.csv"]
    for name in [*names, ".gitignore"]:
        (lab / "build" / name).write_text("previous")
    record(lab / "build", {entry(lab / "build", name) for name in names})
    before = snapshot(lab / "build")
    yield
    assert snapshot(lab / "build") == before


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (code("1 / 0"), "ZeroDivisionError"),
        (code("input()"), "StdinNotImplementedError"),
        (code("import ipywidgets; ipywidgets.interact(lambda k: [][k], k=3)"), "IndexError"),
        (code("import os; os.write(2, b'Oh no'); os._exit(7)"), "died, with exit code 7.*Oh no$"),
        (prose(r"$\nosuch$"), "maths cannot be converted"),
    ],
)
def test_a_failure_names_its_cell_and_keeps_the_previous_report(lab, previous, cell, message):
    write(lab / "a.ipynb", prose("# Lab"), prose("Unseen", "exercise"), cell)
    children = psutil.Process().children()
    with pytest.raises(ValueError, match=rf"^a\.ipynb, cell 3 .*{message}"):
        build()
    assert psutil.Process().children() == children


def test_every_mistake_in_markdown_is_named_before_a_kernel_starts(lab):
    write(lab / "a.ipynb", code("open('started', 'w')"), prose(r"$\R$"), prose("![](lost.png)"))
    with pytest.raises(ValueError, match=r"(?s)cell 2 .*newcommand\{\\R\}.*cell 3 .*lost\.png"):
        build()
    assert not (lab / "started").exists()


@pytest.mark.parametrize("name", ["report.html", "report.pdf", "report.docx"])
def test_a_report_that_is_not_ours_stops_the_build_at_once(lab, name):
    write(lab / "a.ipynb", code("open('started', 'w')"))
    (lab / "o").mkdir()
    (lab / "o/report.pdf").write_text("ours")
    record(lab / "o", {entry(lab / "o", "report.pdf")})
    (lab / "o" / name).write_text("mine")
    before = snapshot(lab)
    with pytest.raises(ValueError, match=f"{name} would be lost"):
        build(lab / "o")
    assert snapshot(lab) == before


def test_a_folder_from_0_1_0_rebuilds_around_an_edited_table(lab, capsys):
    (lab / "build/tables").mkdir(parents=True)
    (lab / "build/.facelab-k3x_09ab").mkdir()
    for name in ("report.html", "report.pdf", "tables/t.csv", "tables/stale.csv"):
        (lab / "build" / name).write_text("old")
    (lab / "build" / LIST).write_text("tables/stale.csv\ntables/t.csv")
    os.utime(lab / "build/tables/t.csv", (time.time() + 9,) * 2)
    write(lab / "a.ipynb", code(SETUP + "table('t')", "hide-input"))
    write(lab / "Untitled.ipynb", code(""))
    build()
    assert {path.name for path in lab.glob("build/*/*")} == {"t.csv", "t-2.csv", "t-2.tex"}
    assert (lab / "build/tables/t.csv").read_text() == "old"
    assert not (lab / "build/.facelab-k3x_09ab").exists()
    assert not any("Untitled" in text for text in texts(lab / "build"))
    said = capsys.readouterr().out
    assert "Kept tables/t.csv" in said and f"those in {lab}" in said and "built-in ORL" in said


def test_a_file_opened_during_the_build_leaves_the_old_report_whole(lab, previous, monkeypatch):
    def replace(source, target):
        if source.name == "b.csv" and source != target:
            raise PermissionError
        os.replace(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(ValueError, match="b.csv is open .* Close"), staging(lab / "build") as stage:
        (stage / "report.pdf").write_text("new")
        publish(stage, lab / "build")


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows locks an open file")
def test_an_open_file_stops_the_build_at_once(lab, previous):
    write(lab / "a.ipynb", code("open('started', 'w')"))
    with open(lab / "build/tables/b.csv"), pytest.raises(ValueError, match="b.csv is open"):
        build()
    assert not (lab / "started").exists()


def test_copied_figures_replace_only_earlier_copies(lab):
    (lab / "o/figures").mkdir(parents=True)
    for text in ("first", "second"):
        for name in "ab":
            (lab / f"o/figures/{name}.png").write_text(text)
        record(lab / "o", {entry(lab / "o", f"figures/{name}.png") for name in "ab"})
        copy_figures(lab / "o", lab / "copies")
        if text == "first":
            (lab / "copies/b.png").write_text("mine")
    assert [(lab / f"copies/{name}.png").read_text() for name in "ab"] == ["second", "mine"]


def test_a_cell_may_ask_for_a_report_or_run_a_program(lab, capsys):
    again = f"import subprocess; subprocess.run({COMMAND + ['report']}, timeout=60, check=True);"
    write(lab / "a.ipynb", code(again), code("import os; os.system('echo outside');"))
    build()
    said = capsys.readouterr().out
    assert "cell 1" not in said and "left out: outside" in said


def test_only_unedited_notebooks_share_a_kernel_and_never_their_names(tmp_path):
    source = "import os\nprint('pid', os.getpid(), 'mine' in dir())\nmine = 1"
    tidy = {"tidy": code_digest(nbformat.v4.new_notebook(cells=[code(source)]))}
    for name, edit in zip("abcde", ["", "", "  # edited", "", ""]):
        write(tmp_path / f"{name}.ipynb", code(source + edit), facelab=tidy)
    assert facelab(tmp_path, "report", LOKY_MAX_CPU_COUNT="1").returncode == 0
    a, b, c, d, e = re.findall(r"pid(\d+)False", texts(tmp_path / "build")[0])
    assert a == b and d == e and len({a, c, d}) == 3


def test_a_kernel_that_will_not_start_is_one_line(lab):
    (lab / "ipykernel_launcher.py").write_text("raise ImportError('a broken install')")
    write(lab / "a.ipynb", code("1"))
    done = facelab(lab, "report")
    assert done.stderr.count("\n") == 1 and "ImportError: a broken install" in done.stderr


def test_a_failure_stops_the_other_notebooks(lab, monkeypatch):
    monkeypatch.setattr("facelab.report.execute.cpu_count", lambda: 2)
    write(lab / "a.ipynb", code("open('started', 'w')"))
    write(lab / "b.ipynb", code(SLEEP), facelab={"cost": 2})
    fail = "import time\nwhile not open('pid', 'a+').tell(): time.sleep(0.05)\n1 / 0"
    write(lab / "c.ipynb", code(fail), facelab={"cost": 1})
    with pytest.raises(ValueError, match=r"^c\.ipynb"):
        build()
    assert not psutil.pid_exists(int((lab / "pid").read_text()))
    assert not (lab / "started").exists()  # the cheapest was still waiting


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_kernel_and_keeps_the_previous_report(lab, previous, number):
    write(lab / "a.ipynb", code(SLEEP))
    (lab / "pid").touch()
    with subprocess.Popen([*COMMAND, "report"], stderr=subprocess.PIPE, text=True) as process:
        while not (lab / "pid").read_text() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(number)
        assert process.communicate(timeout=60)[1] == "facelab: interrupted.\n"
    assert process.returncode == 130
    assert not psutil.pid_exists(int((lab / "pid").read_text()))


def test_kernels_use_this_interpreter_and_are_told_the_data(lab, monkeypatch):
    spec = lab / "kernels/python3/kernel.json"
    spec.parent.mkdir(parents=True)
    spec.write_text(json.dumps({"argv": ["no-such-python"], "display_name": "Other"}))
    monkeypatch.setenv("JUPYTER_PATH", str(lab))
    for shade in range(6):
        (lab / f"faces/s{shade % 2}").mkdir(parents=True, exist_ok=True)
        Image.new("L", (8, 10), 50 * shade).save(lab / f"faces/s{shade % 2}/{shade}.png")
    check = f"""
import sys, facelab.settings
assert sys.executable == {sys.executable!r}
print("Using", facelab.settings.read().data[0]["path"].name)"""
    write(lab / "a.ipynb", code(check, "hide-input"), kernelspec={"name": "x", "display_name": "X"})
    build(data=["faces"])
    assert all("Usingfaces" in text for text in texts(lab / "build"))


@pytest.mark.parametrize(
    ("toml", "arguments", "message"),
    [
        ("titel = 'x'", [], "unknown key titel"),
        ("", ["--data", "nowhere"], "nowhere"),
        ("", ["--data", "empty"], "empty"),
        ("", ["--data", "empty", "--figures", "figures"], "--figures"),
        ("data = 'empty'", ["--figures", "figures"], "--figures"),
        ("", ["--only", "b"], "No notebook is called 'b'"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(lab, toml, arguments, message):
    (lab / "lab.toml").write_text(toml)
    (lab / "empty").mkdir()
    write(lab / "a.ipynb", code("open('started', 'w')"))
    before = snapshot(lab)
    done = facelab(lab, "report", *arguments)
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr
    assert snapshot(lab) == before


@pytest.mark.parametrize("content", [b"<<<<<<< HEAD", b"[]", b"{}", b"\xff", b'{"nbformat": 4}'])
def test_a_broken_notebook_is_named(lab, content):
    (lab / "a.ipynb").write_bytes(content)
    with pytest.raises(ValueError, match=r"a\.ipynb is not a readable notebook"):
        build()


def test_refresh_saves_clean_outputs_of_every_cell(lab):
    source = "import os, sys; print(os.environ['FACELAB_MODE']); print('x', file=sys.stderr)"
    cell = code(source, "solution")
    cell.metadata.execution = {"iopub.status.busy": "2020-01-01T00:00:00Z"}
    write(lab / "a.ipynb", cell, widgets={})
    refresh(lab)
    notebook = read(lab / "a.ipynb")
    assert [output.text for output in notebook.cells[0].outputs] == ["still\n"]
    assert notebook.metadata == {} and notebook.cells[0].metadata == {"tags": ["solution"]}


@pytest.mark.parametrize(("toml", "message"), [("data = '.'", "no data"), ("", "cell 1 .*a path")])
def test_refresh_refuses_private_data_and_machine_paths(lab, toml, message):
    (lab / "lab.toml").write_text(toml)
    write(lab / "a.ipynb", code("import os; print(os.getcwd())"))
    before = snapshot(lab)
    with pytest.raises(ValueError, match=message):
        refresh(lab)
    assert snapshot(lab) == before
