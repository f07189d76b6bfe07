"""The commands and the readers, at the usual size and at ten times that."""

import shutil
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
import psutil
import sets
from library import measure
from PIL import Image
from scipy.io import loadmat, savemat

import facelab as fl
from facelab.ipynb import SHIPPED, read

OURS = [sys.executable, "-m", "facelab"]


def timed(command, folder):
    """The seconds that a command takes, and the most MB in all its processes together."""
    done, samples = threading.Event(), [0]

    def watch():
        while not done.wait(0.2):
            with suppress(psutil.Error):
                every = psutil.Process().children(recursive=True)
                samples.append(sum(process.memory_info().rss for process in every))

    threading.Thread(target=watch, daemon=True).start()
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    done.set()
    return time.perf_counter() - start, max(samples) / 1e6


def report(older):
    for name, command in [("Ours", OURS)] + [("The older one", [older])] * bool(older):
        with TemporaryDirectory() as folder:
            seconds, memory = timed([*command, "report"], folder)
        print(f"{name}: the whole report in {seconds:.0f} s and {memory:.0f} MB.", flush=True)


def sections(only):
    """Each section of the starter alone, built as HTML, PDF and Word."""
    print("| Section | ORL (s) | 400x10 (s) | Memory (MB) |\n|---|--:|--:|--:|")
    with TemporaryDirectory() as folder:
        faces, data = sets.load("400x10"), Path(folder, "faces.npz")
        np.savez(data, images=np.uint8(255 * faces.images), labels=faces.labels)
        for name in only or read(SHIPPED / "my_report.ipynb").metadata.facelab.sections:
            timed([*OURS, "init", name, "--report", name], folder)
            small, _ = timed([*OURS, "report"], Path(folder, name))
            large, memory = timed([*OURS, "report", "--data", data], Path(folder, name))
            print(f"| `{name}` | {small:.1f} | {large:.1f} | {memory:.0f} |", flush=True)


def sources(faces, folder):
    """Each form of a set, and a plain read of it that is told the layout."""
    grey, small = np.uint8(255 * faces.images), np.uint8(255 * faces.resized((56, 46)).X)
    for i, (image, person) in enumerate(zip(grey, faces.labels)):
        (folder / "tree" / f"s{person}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(folder / "tree" / f"s{person}" / f"{i % 10}.png")
    shutil.make_archive(folder / "faces", "zip", folder / "tree")
    savemat(folder / "faces.mat", {"fea": grey.mT.reshape(len(grey), -1), "gnd": faces.labels})
    table = pd.DataFrame(small).add_prefix("pixel").assign(label=faces.labels)
    table.to_csv(folder / "faces.csv", index=False)

    def opened(files):
        return np.array([Image.open(file) for file in files]) / 255

    def unzipped(path):
        with ZipFile(path) as zipped:
            return opened(zipped.open(name) for name in zipped.namelist() if name[-1] != "/")

    return {
        "tree": lambda path: opened(sorted(path.glob("*/*"))),
        "faces.zip": unzipped,
        "faces.mat": lambda path: loadmat(path)["fea"] / 255,
        "faces.csv": lambda path: pd.read_csv(path).to_numpy()[:, :-1] / 255,
    }


def readers():
    print("| Set | Source | Ours (s) | Plain (s) | Ratio | Memory (MB) |")
    print("|---|---|--:|--:|--:|--:|")
    for size in "ORL", "400x10":
        with TemporaryDirectory() as folder:
            for name, plain in sources(sets.load(size), Path(folder)).items():
                ours, theirs = (
                    measure(partial(load, Path(folder, name))) for load in (fl.load_faces, plain)
                )
                assert np.isclose(ours[2].X.sum(), theirs[2].sum()), f"{name}: the pixels differ."
                times = f"{ours[0]:.3f} | {theirs[0]:.3f} | {theirs[0] / ours[0]:.1f}"
                print(
                    f"| {size} | {name} | {times} | {ours[1]:.0f} / {theirs[1]:.0f} |", flush=True
                )
