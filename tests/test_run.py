"""The launcher. CI runs it for real; here pip is replaced, so that nothing is downloaded."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path):
    """The launcher of a copy, which lists in `installs` what it would install."""
    folder = tmp_path / "我的 实验"
    (folder / "notebooks").mkdir(parents=True)
    for name in "run.py", "pyproject.toml":
        shutil.copy(ROOT / name, folder)
    spec = importlib.util.spec_from_file_location("run", folder / "run.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    module.installs = []
    module.install = module.installs.append
    return module


@pytest.fixture
def supported(run):
    run.check_python = lambda: None


def test_it_installs_once_and_again_when_the_requirements_change(run, supported):
    for tests in False, False, True, False, True:
        run.prepare(tests)
    assert run.installs == [".", ".[test]"]
    (run.ROOT / "pyproject.toml").write_text("")
    run.prepare(False)
    assert run.installs == [".", ".[test]", "."]


def test_a_failed_install_removes_only_an_environment_that_it_made(run, supported):
    def fail(wanted):
        raise subprocess.CalledProcessError(1, "pip")

    succeed, run.install = run.install, fail
    with pytest.raises(SystemExit, match="docs/install.md"):
        run.main("report")
    assert not run.VENV.exists()

    run.install = succeed
    run.prepare(False)
    run.install = fail
    with pytest.raises(SystemExit):
        run.main("test")
    assert run.works("-c", "")


def test_python_finds_the_library_whatever_its_folder_is_called(run, supported):
    run.prepare(False)
    (run.ROOT / "lib").mkdir()
    (run.ROOT / "lib/found.py").touch()
    link = next(run.VENV.glob("**/site-packages")) / "_facelab.pth"
    link.write_text(str(run.ROOT / "lib"), encoding="utf-8")
    run.relink()
    assert link.read_bytes().isascii() and run.works("-c", "import found")


def test_an_unfit_python_gets_advice_and_no_environment(run):
    run.OLDEST = sys.version_info.minor + 1
    with pytest.raises(SystemExit, match="Install Python 3"):
        run.main("report")
    assert not run.VENV.exists()


def test_the_range_is_that_of_the_package(run):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert project["requires-python"] == f">=3.{run.OLDEST},<3.{run.newest('', 'AMD64') + 1}"


@pytest.mark.parametrize(
    ("words", "folder", "line"),
    [
        (["report", "--data", "a b.zip"], ".", ["facelab", "report", "--data", "a b.zip"]),
        (["lab", "--no-browser"], "我的 实验/notebooks", ["jupyterlab", "--no-browser"]),
        (["lab", "我的 实验"], "我的 实验", ["jupyterlab"]),
        (["test", "-k", "pca"], "我的 实验", ["pytest", "-k", "pca"]),
    ],
)
def test_arguments_and_the_folder_are_passed_on(run, tmp_path, monkeypatch, words, folder, line):
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.environ["PATH"])  # to have it put back
    run.prepare, run.hand_over = lambda tests: None, calls.append
    run.main(*words)
    assert calls == [[str(run.PYTHON), "-P", "-m", *line]]
    assert Path.cwd().samefile(tmp_path / folder)
    assert os.get_exec_path()[0] == str(run.PYTHON.parent)
