"""Install facelab in .venv, beside this file, if that is still to do. Then run a command.

  python run.py report [OPTION ...]     write the report of the current folder into build/
  python run.py lab [FOLDER]            open the notebooks in JupyterLab
  python run.py init DIR [OPTION ...]   make a copy to work in, a sheet, or a report of your own
  python run.py test [OPTION ...]       run the tests

Add --help after a command for its options."""

# Only the standard library, and nothing new in it: an old Python must get as far as the advice.
import os
import platform
import shutil
import signal
import subprocess
import sys
import sysconfig
import venv
import zlib
from pathlib import Path
from subprocess import DEVNULL

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
MODULES = {"report": "facelab", "init": "facelab", "lab": "jupyterlab", "test": "pytest"}
OLDEST = 11


def newest(macos: str, machine: str) -> int:
    """The last Python 3 for which cvxopt and numba have wheels. `macos` is "" elsewhere."""
    if macos and int(macos.split(".")[0]) < 15:
        return 12
    return 13 if macos and machine == "x86_64" else 14


def check_python() -> None:
    last = newest(platform.mac_ver()[0], platform.machine())
    wrong_build = WINDOWS and sysconfig.get_platform() != "win-amd64"
    if wrong_build or not OLDEST <= sys.version_info.minor <= last:
        kind, name = (" (64-bit, x64)", f"py -3.{last}") if WINDOWS else ("", f"python3.{last}")
        sys.exit(
            f"On this computer facelab needs Python 3.{OLDEST} to 3.{last}{kind}, but this is "
            f"{platform.python_version()} ({sysconfig.get_platform()}).\n"
            f"Install Python 3.{last}, and start the command with `{name}` this once."
        )


def works(*arguments: str) -> bool:
    """Whether the Python in .venv can do this."""
    try:
        return subprocess.call([str(PYTHON), *arguments], stdout=DEVNULL, stderr=DEVNULL) == 0
    except OSError:
        return False


def install(wanted: str) -> None:
    if not works("-m", "pip", "--version") and not works("-m", "ensurepip", "--default-pip"):
        # Debian's Python has no ensurepip, so its own pip must provide one.
        outer = [sys.executable, "-m", "pip", "--python", str(PYTHON)]
        subprocess.run([*outer, "install", "--quiet", "pip"], check=True)
    # With wheels only, pip goes back to the last release that has one, and never compiles.
    options = ["--only-binary=:all:", "--disable-pip-version-check", "--editable", wanted]
    subprocess.run([str(PYTHON), "-m", "pip", "install", *options], cwd=str(ROOT), check=True)


def relink() -> None:
    """Point to lib/ by a relative path: on Windows, older Pythons misread one with Chinese."""
    for link in VENV.glob("**/site-packages/*facelab.pth"):
        link.write_text(os.path.relpath(ROOT / "lib", link.parent))


def prepare(tests: bool) -> None:
    """Install again only if the requirements have changed, or the folder has moved."""
    stamp = VENV / "facelab-installed"
    state = str(zlib.crc32(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()))
    wanted = ".[test]" if tests else "."
    new = not works("-c", "")
    if new:
        check_python()
    elif stamp.exists() and stamp.read_text() in (state + wanted, state + ".[test]"):
        return
    print("Installing into .venv. The first time, this takes a few minutes.", flush=True)
    try:
        if new:
            venv.create(str(VENV), clear=True, symlinks=not WINDOWS)
        install(wanted)
        relink()
    except BaseException:
        if new:  # so that the next try may use another Python
            shutil.rmtree(VENV, ignore_errors=True)
        raise
    stamp.write_text(state + wanted)


def hand_over(line: list) -> int:
    if not WINDOWS:
        os.execv(line[0], line)
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the child too, which decides
    return subprocess.call(line)


def start(command: str, arguments: list) -> int:
    if MODULES[command] == "facelab":
        arguments = [command, *arguments]
    elif command == "test":
        os.chdir(ROOT)
    elif arguments and os.path.isdir(arguments[0]):
        os.chdir(arguments.pop(0))  # JupyterLab's terminals start where it did
    elif not any(map(os.path.exists, arguments)) and not any(Path().glob("*.ipynb")):
        os.chdir(ROOT / "notebooks")
    # So that `facelab` and `pip` are ours in JupyterLab's cells and consoles.
    os.environ["PATH"] = os.pathsep.join([str(PYTHON.parent), *os.get_exec_path()])
    # With -P, a student's own random.py is not taken for Python's.
    return hand_over([str(PYTHON), "-P", "-m", MODULES[command], *arguments])


def main(command: str = "", *arguments: str) -> int:
    if command not in MODULES:
        print(__doc__)
        return 0 if command in ("", "-h", "--help") else 2
    try:
        prepare(tests=command == "test")
    except subprocess.CalledProcessError:
        sys.exit("The install failed, for the reason above. docs/install.md lists the usual ones.")
    except OSError as error:
        sys.exit(f"The install failed: {error}")
    except KeyboardInterrupt:
        return 130
    return start(command, list(arguments))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
