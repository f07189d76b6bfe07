"""The report's folder. Only files that a build wrote, and nobody changed, are ever replaced."""

import os
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

import psutil

REPORTS = ["report.html", "report.pdf", "report.docx"]
LIST = ".facelab-files"  # a line for each file that a build wrote: its name and its digest


def contents(folder: Path) -> set[str]:
    paths = [path for kind in ("figures", "tables") for path in (folder / kind).glob("*")]
    paths += [folder / name for name in REPORTS if os.path.lexists(folder / name)]
    return {path.relative_to(folder).as_posix() for path in paths}


def entry(folder: Path, name: str) -> str:
    return f"{name}\t{sha256((folder / name).read_bytes()).hexdigest()}"


def written(folder: Path) -> set[str]:
    """The files that are still as a build left them."""
    if not (folder / LIST).exists():
        return set()
    text = (folder / LIST).read_text(encoding="utf-8-sig", errors="replace")
    lines = text.splitlines()
    if "\t" in text:
        names = {line.partition("\t")[0] for line in lines}
        return {n for n in names if (folder / n).is_file() and entry(folder, n) in lines}
    # 0.1.0 kept no digests, but wrote its list last. Copying a folder takes a moment.
    then = (folder / LIST).stat().st_mtime + 0.1
    names = {"report.html", "report.pdf", *lines} & contents(folder)
    return {name for name in names if (folder / name).lstat().st_mtime <= then}


def record(folder: Path, entries: set[str]) -> None:
    (folder / f"{LIST}.new").write_text("\n".join(sorted(entries)), encoding="utf-8")
    (folder / f"{LIST}.new").replace(folder / LIST)


def move(source: Path, target: Path) -> None:
    try:
        source.replace(target)
    except PermissionError:
        problem = f"{source} is open in another program, or is protected"
        raise ValueError(f"{problem}. Close it and build again. Nothing was changed.") from None


def replaceable(out: Path) -> set[str]:
    """The files of the previous build. Refuses if a report is someone's own, or a file is open."""
    ours = written(out) & contents(out)
    if theirs := [str(out / name) for name in REPORTS if name in contents(out) - ours]:
        problem = f"{' and '.join(theirs)} would be lost: edited, or not written by facelab"
        raise ValueError(f"{problem}. Rename or delete first, or choose another folder with --out.")
    for name in sorted(ours):
        move(out / name, out / name)  # Windows will not rename an open file, even to its own name
    return ours


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    """A folder to build in. Files from a TemporaryDirectory would keep its owner-only rights."""
    for old in out.glob(".facelab-" + "?" * 8):  # left by a build that was killed
        pid = old.name.removeprefix(".facelab-")
        if not (pid.isdecimal() and int(pid) != os.getpid() and psutil.pid_exists(int(pid))):
            shutil.rmtree(old, ignore_errors=True)
    (stage := out / f".facelab-{os.getpid():08}").mkdir()
    try:
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def publish(stage: Path, out: Path) -> None:
    """Swap the previous build's files for the new ones: all of them, or none."""
    new, old = contents(stage), replaceable(out)
    if theirs := new & contents(out) - old:
        raise ValueError(f"{out / min(theirs)} was changed during the build. Build again.")
    moves = [(out / name, stage / f"old-{i}") for i, name in enumerate(sorted(old))]
    moves += [(stage / name, out / name) for name in sorted(new)]
    entries, done = {entry(stage, name) for name in new}, []
    handlers = {s: signal.signal(s, signal.SIG_IGN) for s in (signal.SIGINT, signal.SIGTERM)}
    try:
        for source, target in moves:
            target.parent.mkdir(exist_ok=True)
            move(source, target)
            done.append((source, target))
        record(out, entries)
    except (ValueError, OSError):
        for source, target in reversed(done):
            target.replace(source)
        raise
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def copy_figures(out: Path, folder: Path) -> None:
    """`--figures`: copy them into another folder, around any files that are not ours."""
    folder.mkdir(parents=True, exist_ok=True)
    ours = written(folder)
    for path in sorted(out / name for name in written(out) if name.startswith("figures/")):
        copy = folder / path.name
        if path.name in ours or not os.path.lexists(copy):
            shutil.copyfile(path, copy)
        if copy.is_file() and copy.read_bytes() == path.read_bytes():
            ours.add(path.name)
        else:
            print(f"Kept {copy}: it was edited, or not written by facelab.")
    record(folder, {entry(folder, name) for name in ours})
